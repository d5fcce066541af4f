package datatype

import (
	"iter"
)

// A Run is Count pieces of memory of Length bytes each, the first at Disp and the others Stride apart.
type Run struct{ Disp, Length, Count, Stride int }

// Runs yields, in type map order, where the packed bytes from offset to offset+length lie.
// Items follow each other without end: for count of them, offset+length is count*t.Size().
// Finding the first run takes logarithmic time. The range of an empty type is empty.
func (t *Type) Runs(offset, length int) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		if length > 0 && t.size > 0 {
			t.tiled.walk(0, offset, length, yield)
		}
	}
}

// Pieces is Runs as single displacements and lengths. Pieces that touch are joined.
func (t *Type) Pieces(offset, length int) iter.Seq2[int, int] {
	return func(yield func(disp, length int) bool) {
		start, end := 0, 0
		for run := range t.Runs(offset, length) {
			for i := range run.Count {
				disp := run.Disp + i*run.Stride
				if disp != end {
					if end != start && !yield(start, end-start) {
						return
					}
					start = disp
				}
				end = disp + run.Length
			}
		}
		if end != start {
			yield(start, end-start)
		}
	}
}

func (l *loop) walk(origin, offset, n int, yield func(Run) bool) bool {
	disp, skip := origin+l.disp+offset/l.length*l.stride, offset%l.length
	for n > 0 {
		part, count := min(n, l.length-skip), 1
		if l.body != nil {
			if !l.body.walk(disp, skip, part, yield) {
				return false
			}
		} else {
			if part == l.length {
				count = n / part
			}
			if !yield(Run{disp + skip, part, count, l.stride}) {
				return false
			}
		}
		disp, skip, n = disp+count*l.stride, 0, n-count*part
	}
	return true
}

func (b *body) walk(origin, offset, n int, yield func(Run) bool) bool {
	for i := b.find(offset); n > 0; i++ {
		l := &b.loops[i]
		part := min(n, l.offset+l.size()-offset)
		if !l.walk(origin, offset-l.offset, part, yield) {
			return false
		}
		offset, n = offset+part, n-part
	}
	return true
}

// Displacement returns where the packed byte at offset lies. For an empty type it is 0.
func (t *Type) Displacement(offset int) int {
	if t.size == 0 {
		return 0
	}
	for l, disp := &t.tiled, 0; ; {
		disp, offset = disp+l.disp+offset/l.length*l.stride, offset%l.length
		if l.body == nil {
			return disp + offset
		}
		l = &l.body.loops[l.body.find(offset)]
		offset -= l.offset
	}
}
