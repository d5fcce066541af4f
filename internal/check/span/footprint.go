// Package span finds the bytes that buffers have in common.
package span

import (
	"cmp"
	"slices"

	"mpigo/internal/datatype"
)

// A Span is the addresses from Low up to, but without, High.
type Span struct{ Low, High int }

// Overlaps reports whether two spans have an address in common.
func (s Span) Overlaps(other Span) bool { return s.Low < other.High && other.Low < s.High }

// Contains reports whether all of other lies in s.
func (s Span) Contains(other Span) bool { return s.Low <= other.Low && other.High <= s.High }

// mostPieces bounds the time and the memory for one buffer. Its later pieces are taken to overlap nothing.
const mostPieces = 1 << 16

// A Footprint is the bytes of a buffer, without its gaps.
type Footprint struct {
	Span // from the lowest byte to the highest

	base, count int
	typ         *datatype.Type
	pieces      []Span // by Low; nil until they are needed
}

// Of returns the footprint of count items at an address.
func Of(base, count int, t *datatype.Type) Footprint {
	low, high := t.Span(count)
	return Footprint{Span: Span{base + low, base + high}, base: base, count: count, typ: t}
}

// OfPieces returns the footprint that has these Pieces, of which there is at least one.
func OfPieces(pieces []Span) Footprint {
	last := slices.MaxFunc(pieces, func(a, b Span) int { return cmp.Compare(a.High, b.High) })
	return Footprint{Span: Span{pieces[0].Low, last.High}, pieces: pieces}
}

// Pieces returns the contiguous parts, the lowest first.
func (f *Footprint) Pieces() []Span {
	switch {
	case f.pieces != nil:
	case f.typ.Dense():
		f.pieces = []Span{f.Span}
	default:
		for disp, length := range f.typ.Pieces(0, f.count*f.typ.Size()) {
			f.pieces = append(f.pieces, Span{f.base + disp, f.base + disp + length})
			if len(f.pieces) == mostPieces {
				break
			}
		}
		slices.SortFunc(f.pieces, func(a, b Span) int { return cmp.Compare(a.Low, b.Low) })
	}
	return f.pieces
}

// Common returns the first bytes that two footprints share.
func (f *Footprint) Common(other *Footprint) (common Span, found bool) {
	for a, b := f.Pieces(), other.Pieces(); len(a) > 0 && len(b) > 0; {
		switch {
		case a[0].High <= b[0].Low:
			a = a[1:]
		case b[0].High <= a[0].Low:
			b = b[1:]
		default:
			return Span{max(a[0].Low, b[0].Low), min(a[0].High, b[0].High)}, true
		}
	}
	return Span{}, false
}

// Repeated returns the first address that the buffer names twice.
func (f *Footprint) Repeated() (address int, found bool) {
	pieces := f.Pieces()
	for i := 1; i < len(pieces); i++ {
		if pieces[i].Low < pieces[i-1].High {
			return pieces[i].Low, true
		}
	}
	return 0, false
}
