// Package trace records what a rank does, and turns the records of all ranks into one file in the
// trace-event format. It is part of the library, and so writes its JSON by hand.
//
// While a job runs, each rank has a part in a folder beside the trace. A part is 64-bit words:
//
//	header | window | records that have left the window
//
// The header and the window are mapped, so recording needs no system call, and what is recorded
// outlives the rank however that ends. A full window is appended to the file and used again.
package trace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Format and Version are in the otherData of every trace.
const (
	Format  = "mpigo-trace"
	Version = 1
)

const (
	wordSize    = 8
	headerWords = 512
	windowWords = 16 << 10
	partMagic   = 0x3174726170_6f67 // a new layout takes a new one
	mostRanks   = 1 << 24
)

// The words of a header.
const (
	atMagic = iota
	atRun
	atRank
	atRanks
	atRecorded // words, in the window and after it
	atFlushed  // words after the window
	atDropped  // events
	atFinished
	atOrigin // the time 0 of the trace, by the clock of rank 0
	atSync   // two of Sync: from the start and from the end
)

// A record's first word holds its kind, its length and 40 bits that depend on the kind.
// Its second is the time, except in a label.
type kind uint8

const (
	labelRecord    kind = iota + 1 // label; length, text
	enterRecord                    // procedure and object; time, thread
	leaveRecord                    // error code; time, thread
	sendRecord                     // 1 for a rendezvous; time, peer and tag, bytes, number, payload
	receiveRecord                  // ; time, peer and tag, bytes, number
	chosenRecord                   // algorithm and reason; time, call, procedure and flags, rank and size
	stepSendRecord                 // round and flags; time, call, process and peer, bytes, first, count, payload
	stepReceiveRecord
	stepReduceRecord
	finishedRecord // ; time, call
	kinds
)

// leastWords is the length of each kind without its text or payload, which follow a word with their length.
var leastWords = [kinds]int{0, 2, 3, 3, 5, 5, 5, 7, 7, 7, 3}

const labelBits = 20

func head(k kind, words int, rest uint64) uint64 { return uint64(k) | uint64(words)<<8 | rest<<24 }

func pair(a, b int) uint64         { return uint64(uint32(a))<<32 | uint64(uint32(b)) }
func unpair(w uint64) (a, b int64) { return int64(int32(w >> 32)), int64(int32(w)) }

// A Sync says that at the time Local, the clock of rank 0 was ahead of this rank's by Offset.
type Sync struct{ Local, Offset int64 }

// A Part is what one rank recorded.
type Part struct {
	header  []uint64
	records []uint64
}

// Folder returns where the parts of a trace are kept until it is written.
func Folder(path string) string { return path + ".parts" }

func partPath(path string, rank int) string {
	return filepath.Join(Folder(path), fmt.Sprint(rank, ".part"))
}

var errDamaged = errors.New("not a part of a trace by this version of mpigo")

func validHeader(h []uint64) bool {
	return len(h) >= headerWords && h[atMagic] == partMagic && h[atRank] < h[atRanks] && h[atRanks] <= mostRanks
}

// readHeader returns nil if the file is not a part.
func readHeader(name string) []uint64 {
	f, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	h := make([]uint64, headerWords)
	if _, err := f.ReadAt(bytesOf(h), 0); err != nil || !validHeader(h) {
		return nil
	}
	return h
}

// ParsePart takes the contents of a part's file. That of a rank that still runs may lack its latest records.
func ParsePart(contents []byte) (*Part, error) {
	words := wordsOf(contents)
	if !validHeader(words) || len(words) < headerWords+windowWords {
		return nil, errDamaged
	}
	h, window, records := words[:headerWords], words[headerWords:][:windowWords], words[headerWords+windowWords:]
	if held := h[atRecorded] - h[atFlushed]; uint64(len(records)) >= h[atFlushed] && held <= windowWords {
		if uint64(len(records)) >= h[atRecorded] { // the window has been written out since, and may hold later records
			return &Part{h, records[:h[atRecorded]]}, nil
		}
		records = append(records[:h[atFlushed]], window[:held]...)
	}
	return &Part{h, records}, nil
}

// aligned returns a time of this rank's in nanoseconds since the run began, by the clock of rank 0.
// Between two syncs the clocks are taken to drift evenly.
func (p *Part) aligned(local int64) int64 {
	h := p.header
	first, last := Sync{int64(h[atSync]), int64(h[atSync+1])}, Sync{int64(h[atSync+2]), int64(h[atSync+3])}
	offset := first.Offset
	if span := (last.Local - first.Local) >> 16; last.Local != 0 && span > 0 {
		offset += (last.Offset - first.Offset) * min(max(local-first.Local, 0)>>16, span) / span
	}
	return local + offset - int64(h[atOrigin])
}
