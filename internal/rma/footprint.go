package rma

import (
	"math"
	"unsafe"

	"mpigo/internal/datatype"
)

// A footprint is where a target buffer lies in a window. It has at least one byte.
type footprint struct {
	offset, count int
	typ           *datatype.Type
}

// bounds returns the span from the first byte to the last; ok is false if no memory is so far off.
func (f footprint) bounds() (s span, ok bool) {
	const far = math.MaxInt / 16
	low, high := f.typ.Span(f.count)
	return span{f.offset + low, f.offset + high}, min(low, f.offset) > -far && max(high, f.offset) < far
}

func (f footprint) within(size int) bool {
	s, ok := f.bounds()
	return ok && s.start >= 0 && s.end <= size
}

// at returns the buffer in a window that starts at base.
func (f footprint) at(base unsafe.Pointer) datatype.Buffer {
	return datatype.Buffer{Base: displace(base, f.offset), Count: f.count, Type: f.typ}
}

// pieces yields the contiguous pieces in the order of the packed form.
func (f footprint) pieces(yield func(span) bool) {
	size := f.count * f.typ.Size()
	if f.typ.Dense() {
		yield(span{f.offset, f.offset + size})
	} else {
		for disp, length := range f.typ.Pieces(0, size) {
			if !yield(span{f.offset + disp, f.offset + disp + length}) {
				return
			}
		}
	}
}

func (f footprint) hasAtMostPieces(n int) bool {
	for range f.pieces {
		n--
		if n < 0 {
			return false
		}
	}
	return true
}
