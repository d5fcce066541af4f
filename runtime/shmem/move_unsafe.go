package shmem

import "unsafe"

// The lengths from which a string move pays for its start.
const (
	fillAbove  = 512
	drainAbove = 4096
)

// Fill is copy for a destination that another core has lately read, such as a frame or a cell.
// Ordinary stores would first fetch each of its lines from that core; a string move overwrites
// whole lines without. Between cores that share no cache, that doubles the bandwidth.
func Fill(dst, src []byte) { move(dst, src, fillAbove) }

// Drain is copy for a source that another core has lately written.
func Drain(dst, src []byte) { move(dst, src, drainAbove) }

// Spend may overwrite bytes that this core has read and that nobody will read again. On AMD's Genoa, the next writer takes
// four times as long to get a line back from a core that has only read it as from one that has also written to it.
func Spend(read []byte) {
	if !spending || len(read) == 0 {
		return
	}
	for i := 0; i < len(read); i += LineSize {
		read[i] = 0
	}
	read[len(read)-1] = 0
}

// Consume is Drain and then Spend, in one pass. The two must not overlap.
func Consume(dst, src []byte) {
	if n := min(len(dst), len(src)); spending && n >= LineSize {
		spendingMove(unsafe.SliceData(dst), unsafe.SliceData(src), n)
	} else {
		Drain(dst, src)
	}
}

func move(dst, src []byte, stringAbove int) {
	to, from := unsafe.SliceData(dst), unsafe.SliceData(src)
	n, ahead := min(len(dst), len(src)), uintptr(unsafe.Pointer(to))-uintptr(unsafe.Pointer(from))
	if n > stringAbove && haveStringMove && ahead >= uintptr(n) { // or it would overwrite what it has yet to read
		stringMove(to, from, n)
	} else {
		copy(dst, src)
	}
}
