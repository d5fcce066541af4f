package coll

import "mpigo/internal/datatype"

// A layout gives the spans of a plan their addresses and sizes in one call.
type layout struct {
	kept    [2]arrays
	edges   []int           // for inShares: the item at which each rank's share starts, and the end
	scratch datatype.Buffer // the first block or vector of it
	room    int             // items in all of it
	memory  []byte
}

// measure works out the layout, all but the scratch's address.
func (r *Run) measure() {
	c, l, p := &r.call, &r.layout, r.plan
	c.keepArrays(&l.kept)
	if p.key.algorithm == scatterAllgather && !p.key.staged {
		packed, _ := c.Out.Contiguous()
		c.Out.Buffer = datatype.OfBytes(packed)
	}
	if p.measures[input] == inShares || p.measures[scratch] == inShares {
		r.measureShares()
	}
	l.scratch = datatype.Buffer{Count: c.bytes, Type: datatype.Byte}
	if c.Kind.reduces() {
		l.scratch = c.In.Buffer
	}
	switch p.measures[scratch] {
	case inBlocks:
		if c.Kind.reduces() {
			l.scratch.Count = c.Out.Count
		}
		l.room = p.scratch * l.scratch.Count
	case inFractions:
		l.room = p.scratch / whole * l.scratch.Count
	case inShares:
		l.room = p.scratch / r.team.size * l.scratch.Count
	case inMirrors:
		l.room = 0
		for i := range p.scratch {
			l.room = max(l.room, c.Out.blocks(i, 1).Size())
		}
	}
}

func (r *Run) measureShares() {
	c, edge := &r.call, 0
	r.layout.edges = append(r.layout.edges[:0], 0)
	for rank := range r.team.size {
		switch c.Kind {
		case ReduceScatterBlock:
			edge += c.Out.Count
		case ReduceScatter:
			edge += c.Out.Counts[rank]
		default:
			edge += c.Out.blocks(rank, 1).Size()
		}
		r.layout.edges = append(r.layout.edges, edge)
	}
}

func (r *Run) borrowScratch() {
	if l := &r.layout; l.room > 0 {
		count := l.scratch.Count
		l.scratch, l.memory = r.team.scratch.borrow(l.room, l.scratch.Type)
		l.scratch.Count = count
	}
}

func (r *Run) returnScratch() {
	if l := &r.layout; l.room > 0 {
		r.team.scratch.giveBack(l.memory)
		l.scratch, l.memory = datatype.Buffer{Count: l.scratch.Count, Type: l.scratch.Type}, nil
	}
}

// unit is the length of a span that is one block or vector, where that is a constant.
var unit = [...]int{inBlocks: 1, inFractions: whole, inShares: -1, inMirrors: -1}

// buffer returns the memory of a span.
func (r *Run) buffer(s span) datatype.Buffer {
	b := &r.layout.scratch
	if s.area != scratch {
		side := &r.call.In
		if s.area == output {
			side = &r.call.Out
		}
		b = &side.Buffer
		if side.varied {
			return side.blocks(s.first, 1)
		}
	}
	if s.first == 0 && s.count == unit[r.plan.measures[s.area]] {
		return *b
	}
	first, end := r.position(s, s.first, b.Count), r.position(s, s.first+s.count, b.Count)
	if r.plan.measures[s.area] == inMirrors {
		first, end = 0, r.call.Out.blocks(s.first, 1).Size()
	}
	return items(*b, first, end-first)
}

// position returns the item at a point of a span's area, whose blocks or vectors have count items.
func (r *Run) position(s span, point, count int) int {
	switch r.plan.measures[s.area] {
	case inFractions:
		return point * count >> fractionBits
	case inShares:
		return point/r.team.size*count + r.layout.edges[point%r.team.size]
	}
	return point * count
}
