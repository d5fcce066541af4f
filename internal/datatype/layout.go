package datatype

// A loop is count repetitions, stride bytes apart, of one piece of memory or of a body of loops.
// Every loop holds data, but for the layout of an empty type.
type loop struct {
	disp   int
	count  int
	stride int
	length int   // the packed bytes of one repetition
	offset int   // the packed bytes before this loop in its body
	body   *body // nil for a piece
}

// A body is shared by all the loops that repeat it, so a layout grows only with the calls that made it.
type body struct {
	loops  []loop
	end    int // one past the highest displacement
	pieces int // how many there are, if no loop has a body; else unbounded
}

// A body of up to this many loops is copied into the body that holds it, where it may merge with its neighbours.
const spliceLimit = 8

func newBody(loops []loop) *body {
	b := new(body)
	b.set(loops)
	return b
}

func (b *body) set(loops []loop) {
	b.loops, b.end = loops, -unbounded
	offset := 0
	for i := range loops {
		l := &loops[i]
		l.offset, offset = offset, offset+l.size()
		b.end = max(b.end, l.end())
		if l.body != nil {
			b.pieces = unbounded
		} else if b.pieces != unbounded {
			b.pieces += l.count
		}
	}
}

// find returns the index of the loop that holds a packed offset.
func (b *body) find(offset int) int {
	low, high := 0, len(b.loops)
	for high-low > 1 {
		if middle := (low + high) / 2; b.loops[middle].offset <= offset {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func (l *loop) size() int     { return l.count * l.length }
func (l *loop) isPiece() bool { return l.count == 1 && l.body == nil }

// reach returns one past the highest displacement within a repetition.
func (l *loop) reach() int {
	if l.body == nil {
		return l.length
	}
	return l.body.end
}

func (l *loop) end() int { return l.disp + max(0, (l.count-1)*l.stride) + l.reach() }

func (l loop) shifted(disp int) loop {
	l.disp += disp
	return l
}

// every returns a loop that is l, and that repeats l at a stride when its count is multiplied.
func (l loop) every(stride int) loop {
	switch {
	case l.count == 1:
		l.stride = stride
	case !l.continuesAt(stride):
		return loop{count: 1, stride: stride, length: l.size(), body: newBody([]loop{l})}
	}
	return l
}

// continuesAt reports whether a copy of l at this distance goes on where l ends.
func (l *loop) continuesAt(distance int) bool {
	var c checked
	return c.mul(l.count, l.stride) == distance && !c.overflow
}

// repeated returns the layout of count items that are stride bytes apart.
func (t *shape) repeated(count, stride int) loop {
	l := t.layout
	switch {
	case count == 1:
		return l
	case l.isPiece() && stride == l.length:
		l.length *= count
		return l
	case stride == t.extent && t.tiled.count > 0:
		l = t.tiled
	default:
		l = l.every(stride)
	}
	l.count *= count
	return l
}

// setTiling derives from the layout how items follow each other.
func (t *Type) setTiling() {
	switch l := &t.layout; {
	case t.size == 0:
		t.joined = unbounded
	case l.isPiece() && t.extent == t.size:
		t.joined, t.start, t.dense = unbounded, l.disp, l.disp == 0
		t.tiled = loop{disp: l.disp, count: 1, length: unbounded}
	case l.isPiece():
		t.joined, t.start, t.tiled = 1, l.disp, l.every(t.extent)
	case l.count == 1 || l.continuesAt(t.extent):
		t.tiled = l.every(t.extent)
	default:
		t.tileLoop[0] = *l
		t.tile.set(t.tileLoop[:])
		t.tiled = loop{count: 1, stride: t.extent, length: l.size(), body: &t.tile}
	}
}

// sequence returns one loop that runs the loops in turn. Those evenly spaced become one.
func sequence(loops []loop) loop {
	if len(loops) == 0 {
		return loop{}
	}
	merged := 1
	for _, l := range loops[1:] {
		if !loops[merged-1].absorb(l) {
			loops[merged] = l
			merged++
		}
	}
	if merged == 1 {
		return loops[0]
	}
	kept := make([]loop, merged)
	copy(kept, loops)
	b := newBody(kept)
	last := &b.loops[len(b.loops)-1]
	return loop{count: 1, length: last.offset + last.size(), body: b}
}

// absorb extends l by next if that continues it.
func (l *loop) absorb(next loop) bool {
	stride := l.stride
	if l.count == 1 {
		stride = next.disp - l.disp
	}
	if next.body != l.body || next.length != l.length || next.disp != l.disp+l.count*stride || next.count > 1 && next.stride != stride {
		return false
	}
	l.count, l.stride = l.count+next.count, stride
	return true
}
