package coll

import (
	"slices"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// InPlace, as the base of a buffer, says that the data is already in the call's other buffer.
var InPlace = unsafe.Pointer(new(byte))

// The roots that only an intercommunicator knows. NoRank is also a neighbour that does not exist.
const (
	NoRank   = -3
	ThisRank = -4
)

// A Call is one rank's arguments to a collective. Those that are not significant there may be anything.
type Call struct {
	Kind    Kind
	Root    int
	Op      *reduce.Op
	Numbers uint8 // 1 to 15 for what the values of a Go slice are; else 0
	Final   bool  // the barrier of MPI_Finalize, which no barrier of the program may match
	In, Out Side  // a broadcast has only Out; a reduction's In needs only its Base

	inspected bool
	inPlace   bool
	served    uint32 // a bit for each rank whose block has come through the board
	bytes     int    // the size that all ranks agree on, or 0 if there is none
}

// A Side is what a rank sends, or what it receives: a row of blocks, of which Buffer is the first.
// In the v and w forms Counts and Displs place each block, and Buffer's Count is unused.
type Side struct {
	datatype.Buffer
	Counts, Displs []int
	Types          []*datatype.Type // if set, Displs are in bytes

	varied bool
}

var nothing = datatype.OfBytes(nil)

// blocks returns count blocks from the first. A varied side gives only one at a time.
func (s *Side) blocks(first, count int) datatype.Buffer {
	switch {
	case !s.varied:
		return items(s.Buffer, first*s.Count, count*s.Count)
	case s.Counts[first] == 0:
		return nothing
	case s.Types != nil:
		return displaced(s.Base, s.Displs[first], s.Counts[first], s.Types[first])
	}
	return s.Items(s.Displs[first], s.Counts[first])
}

// blockFor returns a peer's block of a varied side, or the only block of another.
func (s *Side) blockFor(peer int) datatype.Buffer {
	if s.varied {
		return s.blocks(peer, 1)
	}
	return s.Buffer
}

// items never points past the end of b, which Go forbids.
func items(b datatype.Buffer, first, count int) datatype.Buffer {
	if count == 0 {
		first = 0
	}
	return b.Items(first, count)
}

// set makes s a row of equal blocks.
func (s *Side) set(b datatype.Buffer) { s.Buffer, s.varied = b, false }

// arrays is memory in which a run keeps the arrays of a Side, which the caller may reuse.
type arrays struct {
	counts, displs []int
	types          []*datatype.Type
}

// CloneArrays is for a caller that lets other threads in before it makes the call. They may reuse the arrays that it was given.
func (c *Call) CloneArrays() {
	for _, s := range []*Side{&c.In, &c.Out} {
		s.Counts, s.Displs, s.Types = slices.Clone(s.Counts), slices.Clone(s.Displs), slices.Clone(s.Types)
	}
}

func (c *Call) keepArrays(kept *[2]arrays) {
	if c.In.varied {
		kept[input].keep(&c.In)
	}
	if c.Out.varied {
		kept[output].keep(&c.Out)
	}
}

func (a *arrays) keep(s *Side) {
	a.counts, a.displs = append(a.counts[:0], s.Counts...), append(a.displs[:0], s.Displs...)
	s.Counts, s.Displs = a.counts, a.displs
	if s.Types != nil {
		a.types = append(a.types[:0], s.Types...)
		s.Types = a.types
	}
}
