package datatype

import (
	"math"

	"mpigo/internal/mpierr"
)

const unbounded = math.MaxInt

// checked does arithmetic and remembers whether any of it overflowed.
type checked struct{ overflow bool }

func (c *checked) add(a, b int) int {
	sum := a + b
	c.overflow = c.overflow || (sum < a) != (b < 0)
	return sum
}

func (c *checked) sub(a, b int) int {
	difference := a - b
	c.overflow = c.overflow || (difference > a) != (b < 0)
	return difference
}

func (c *checked) mul(a, b int) int {
	product := a * b
	small := a == int(int32(a)) && b == int(int32(b))
	c.overflow = c.overflow || !small && a != 0 && (product/a != b || a == -1 && b == math.MinInt)
	return product
}

// bounds sums up the displacements of a type map.
type bounds struct {
	lb, ub             int
	trueLB, trueUB     int
	last               int  // the displacement of the last element
	align              int  // the strictest alignment of an element
	lbMarked, ubMarked bool // the bound is explicit, and so binds every type made of this one
	unordered          bool // some element starts before the one before it
	entangled          bool // some element starts before the end of the one before it
}

// An assembly joins type maps into a new one.
type assembly struct {
	checked
	bounds
	size int
	// The loops so far are in few until they no longer fit, and then all in many.
	few     [4]loop
	fewUsed int
	many    []loop
}

func (a *assembly) loops() []loop {
	if a.many != nil {
		return a.many
	}
	return a.few[:a.fewUsed]
}

// appendLoop joins pieces that touch.
func (a *assembly) appendLoop(l loop) {
	if l.count != 1 || l.body == nil || len(l.body.loops) > spliceLimit {
		a.appendJoined(l)
		return
	}
	for _, inner := range l.body.loops {
		a.appendJoined(inner.shifted(l.disp))
	}
}

func (a *assembly) appendJoined(l loop) {
	loops := a.loops()
	switch last := len(loops) - 1; {
	case last >= 0 && loops[last].isPiece() && l.isPiece() && loops[last].end() == l.disp:
		loops[last].length += l.length
	case a.many != nil:
		a.many = append(a.many, l)
	case a.fewUsed < len(a.few):
		a.few[a.fewUsed] = l
		a.fewUsed++
	default:
		a.many = make([]loop, len(a.few), 4*len(a.few))
		copy(a.many, a.few[:])
		a.many = append(a.many, l)
	}
}

// place appends count items of t, the first at disp.
func (a *assembly) place(t *shape, disp, count int) { a.placeApart(t, disp, count, t.extent) }

// placeApart appends count items of t that are stride bytes apart.
func (a *assembly) placeApart(t *shape, disp, count, stride int) {
	if count == 0 {
		return
	}
	final := a.add(disp, a.mul(count-1, stride))
	low, high := min(disp, final), max(disp, final)
	if t.lbMarked {
		a.markLB(a.add(low, t.lb))
	}
	if t.ubMarked {
		a.markUB(a.add(high, t.ub))
	}
	if t.size == 0 {
		return
	}
	a.unordered = a.unordered || t.unordered || count > 1 && stride < t.last-t.trueLB
	a.entangled = a.entangled || t.entangled || count > 1 && stride < t.trueUB-t.trueLB
	low, high = a.add(low, t.trueLB), a.add(high, t.trueUB)
	if a.size > 0 {
		a.unordered, a.entangled = a.unordered || low < a.last, a.entangled || low < a.trueUB
		low, high = min(low, a.trueLB), max(high, a.trueUB)
	}
	a.trueLB, a.trueUB, a.last, a.align = low, high, final+t.last, max(a.align, t.align)
	a.size = a.add(a.size, a.mul(count, t.size))
	if !a.overflow {
		a.appendLoop(t.repeated(count, stride).shifted(disp))
	}
}

func (a *assembly) markLB(lb int) {
	if !a.lbMarked || lb < a.lb {
		a.lb, a.lbMarked = lb, true
	}
}

func (a *assembly) markUB(ub int) {
	if !a.ubMarked || ub > a.ub {
		a.ub, a.ubMarked = ub, true
	}
}

// resize replaces all markers by a new pair.
func (a *assembly) resize(lb, extent int) {
	a.lb, a.ub, a.lbMarked, a.ubMarked = lb, a.add(lb, extent), true, true
}

// settleBounds finds the bounds that no marker gives, as "Lower-Bound and Upper-Bound Markers" defines them.
func (a *assembly) settleBounds() {
	if !a.lbMarked {
		a.lb = a.trueLB
		if a.ubMarked && (a.size == 0 || a.ub < a.lb) {
			a.lb = a.ub
		}
	}
	if !a.ubMarked {
		a.ub = a.trueUB
		if a.size == 0 || a.ub < a.lb {
			a.ub = a.lb
		}
		a.ub = a.add(a.ub, (a.lb-a.ub)&(max(a.align, 1)-1))
	}
}

// finishPart stores the shape that has been assembled, and empties the assembly.
func (a *assembly) finishPart(part *shape) {
	a.store(part)
	a.bounds, a.size, a.fewUsed, a.many = bounds{}, 0, 0, nil
}

// finish gives a new type its shape.
func (a *assembly) finish(t *Type) {
	a.store(&t.shape)
	t.setTiling()
}

func (a *assembly) store(s *shape) {
	a.settleBounds()
	a.sub(a.trueUB, a.trueLB)
	s.size, s.extent, s.bounds = a.size, a.sub(a.ub, a.lb), a.bounds
	if a.overflow {
		*s = shape{}
	} else {
		s.layout = sequence(a.loops())
	}
}

func (c *checked) err() error {
	if c.overflow {
		return mpierr.Count.New("the datatype's size or bounds do not fit 64 bits")
	}
	return nil
}
