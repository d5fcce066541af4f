package datatype

import "unsafe"

// A mover copies between a buffer and packed bytes. Positions in both stay integers until the
// copy itself, because a pointer outside its allocation would upset the collector.
type mover struct {
	base, packed unsafe.Pointer
	unpack       bool
}

// Many small repetitions of a body are moved one piece at a time, a batch of repetitions at once.
const (
	fewPieces  = 16
	batchBytes = 8192
)

func (b Buffer) move(packed []byte, offset int, unpack bool) {
	if n := min(len(packed), b.Size()-offset); n > 0 {
		m := mover{b.Base, unsafe.Pointer(unsafe.SliceData(packed)), unpack}
		origin := 0
		if b.scratch != nil {
			m.base, origin = b.scratch, int(uintptr(b.Base)-uintptr(b.scratch))
		}
		m.span(&b.Type.tiled, origin, 0, offset, n)
	}
}

// span moves n bytes of a loop, from its packed offset on. In the packed bytes they start at at.
func (m *mover) span(l *loop, origin, at, offset, n int) {
	disp := origin + l.disp
	if offset > 0 {
		disp += offset / l.length * l.stride
		if skip := offset % l.length; skip > 0 {
			part := min(n, l.length-skip)
			m.part(l, disp, at, skip, part)
			disp, at, n = disp+l.stride, at+part, n-part
		}
	}
	count := n / l.length
	if count > 0 {
		m.whole(l, disp, at, count)
	}
	if done := count * l.length; done < n {
		m.part(l, disp+count*l.stride, at+done, 0, n-done)
	}
}

// part moves n bytes of the repetition at disp.
func (m *mover) part(l *loop, disp, at, offset, n int) {
	if l.body == nil {
		m.pieces(disp+offset, 0, at, 0, n, 1)
		return
	}
	for i := l.body.find(offset); n > 0; i++ {
		inner := &l.body.loops[i]
		part := min(n, inner.offset+inner.size()-offset)
		if part == inner.size() && inner.body == nil {
			m.pieces(disp+inner.disp, inner.stride, at, inner.length, inner.length, inner.count)
		} else {
			m.span(inner, disp, at, offset-inner.offset, part)
		}
		at, offset, n = at+part, offset+part, n-part
	}
}

// whole moves count repetitions, the first at disp.
func (m *mover) whole(l *loop, disp, at, count int) {
	if l.body == nil {
		m.pieces(disp, l.stride, at, l.length, l.length, count)
		return
	}
	if l.body.pieces <= fewPieces && count >= l.body.pieces {
		if batch := batchBytes / max(l.length, l.stride, -l.stride); batch >= fewPieces {
			for i := 0; i < count; i += batch {
				m.across(l, disp+i*l.stride, at+i*l.length, min(batch, count-i))
			}
			return
		}
	}
	for range count {
		for i := range l.body.loops {
			if inner := &l.body.loops[i]; inner.body == nil {
				m.pieces(disp+inner.disp, inner.stride, at+inner.offset, inner.length, inner.length, inner.count)
			} else {
				m.whole(inner, disp+inner.disp, at+inner.offset, inner.count)
			}
		}
		disp, at = disp+l.stride, at+l.length
	}
}

// across moves each piece of a flat body for count repetitions, as one strided copy.
func (m *mover) across(l *loop, disp, at, count int) {
	for i := range l.body.loops {
		inner := &l.body.loops[i]
		for j := range inner.count {
			m.pieces(disp+inner.disp+j*inner.stride, l.stride, at+inner.offset+j*inner.length, l.length, inner.length, count)
		}
	}
}

func (m *mover) pieces(disp, stride, at, packedStride, length, count int) {
	if m.unpack {
		copyStrided(unsafe.Add(m.base, disp), unsafe.Add(m.packed, at), stride, packedStride, length, count)
	} else {
		copyStrided(unsafe.Add(m.packed, at), unsafe.Add(m.base, disp), packedStride, stride, length, count)
	}
}
