package coll

import (
	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
	"mpigo/internal/shmem"
)

// A folding combines what ranks have posted, straight out of their cells. It brackets the operands
// as the algorithms over messages do, so that a result does not depend on the path that a call took.
type folding struct {
	board         *board
	in, out       datatype.Buffer
	op            *reduce.Op
	root          int
	order         algorithm // whose brackets it keeps
	scans         bool
	piece, pieces int // items in one, and how many

	// The operands at hand: mine, and as many items at offset in the others' posts of this turn and size.
	turn         ticket
	mine         datatype.Buffer
	item         int
	offset, size int

	partials []partial // one for each depth of the tree that has been needed
}

type partial struct {
	datatype.Buffer
	memory []byte
}

// bounds returns the items of a piece.
func (f *folding) bounds(piece int) (lo, hi int) {
	return piece * f.piece, min((piece+1)*f.piece, f.in.Count)
}

// share returns a rank's items of a piece.
func (f *folding) share(piece, rank int) (from, to int) {
	lo, hi := f.bounds(piece)
	each := (hi - lo + f.board.size - 1) / f.board.size
	return min(lo+rank*each, hi), min(lo+(rank+1)*each, hi)
}

// selectOperands chooses the items from and to, out of posts that hold those from lo to hi.
func (f *folding) selectOperands(turn ticket, mine datatype.Buffer, lo, hi, from, to int) {
	size := mine.Type.Size()
	f.turn, f.mine, f.item, f.offset, f.size = turn, items(mine, from, to-from), from, (from-lo)*size, (hi-lo)*size
}

func (f *folding) split(lo, hi int) int {
	switch {
	case hi-lo == 2:
		return lo + 1
	case f.order == binomial:
		return binomialSplit(lo, hi)
	case f.order == pairwise:
		return pairwiseSplit(lo, hi, f.board.rank)
	case f.order == chain:
		return hi - 1
	case f.scans:
		return doublingScanSplit(lo, hi)
	}
	return foldOf(f.board.size, 0).split(lo, hi)
}

// begin starts a reduction whose vector is one piece.
func (f *folding) begin(in, out datatype.Buffer, op *reduce.Op, root int) {
	f.release() // a bad buffer may have cut the last call short
	f.in, f.out, f.op, f.root = in, out, op, root
	f.piece, f.pieces = in.Count, 1
}

// setOrder has the folding keep the brackets of the algorithm that would make a call over messages.
func (f *folding) setOrder(c *Call) {
	f.order, f.scans = automatic, c.Kind == Scan || c.Kind == Exscan
	if f.board.size > 2 && c.Kind != Allreduce { // two operands have one order, as have all allreduces
		f.order = f.board.team.choose(c).algorithm
	}
}

// outItems returns the items of the output that belong to the operands at hand.
func (f *folding) outItems() datatype.Buffer { return items(f.out, f.item, f.mine.Count) }

// into combines the operands of the ranks from lo to hi into result, which may
// be this rank's. A group, which ends gives if there are any, has been combined by its first.
func (f *folding) into(result datatype.Buffer, lo, hi int, ends []int) {
	middle := f.split(lo, hi)
	right := f.value(middle, hi, ends, 0)
	if !f.op.Predefined() && result.Base != f.mine.Base && f.board.err == nil {
		datatype.Copy(result, right) // which a user's function needs, and the left operand may not have come yet
		right = result
	}
	left := f.value(lo, middle, ends, 1)
	if left.Base == result.Base && !f.op.Predefined() {
		datatype.Copy(result, f.combine(f.partial(0), left, right))
	} else {
		f.combine(result, left, right)
	}
}

// value returns the combination of a subtree, in the partial result of this depth if it needs memory.
func (f *folding) value(lo, hi int, ends []int, depth int) datatype.Buffer {
	if hi-lo == 1 || ends != nil && ends[lo] == hi {
		return f.operand(lo, depth)
	}
	middle := f.split(lo, hi)
	right := f.value(middle, hi, ends, depth)
	return f.combine(f.partial(depth), f.value(lo, middle, ends, depth+1), right)
}

func (f *folding) operand(rank, depth int) datatype.Buffer {
	b := f.board
	if rank == b.rank {
		return f.mine
	}
	data := b.read(rank, f.turn, f.size)[f.offset:][:f.mine.Size()]
	if b.observed {
		b.note(Received, rank, f.turn, f.item, f.mine)
	}
	if f.mine.Type.Dense() || b.err != nil {
		return itemsAt(data, f.mine.Count, f.mine.Type)
	}
	unpacked := f.partial(depth)
	unpacked.Unpack(data, 0)
	return unpacked
}

// dirtyOperands overwrites operands that no other rank reads, which speeds up the cells' next use.
func (f *folding) dirtyOperands() {
	b, size := f.board, f.mine.Size()
	if size <= slotPayload || b.err != nil {
		return
	}
	for distance := 1; distance < b.size; distance++ {
		shmem.DirtyLines(b.payload(b.after(distance), f.turn, f.size)[f.offset:][:size])
	}
}

func (f *folding) combine(result, left, right datatype.Buffer) datatype.Buffer {
	b := f.board
	if b.err != nil {
		return f.mine
	}
	f.op.Combine(result, left, right)
	if b.observed {
		b.note(Reduced, b.rank, f.turn, f.item, result)
	}
	return result
}

func (f *folding) partial(depth int) datatype.Buffer {
	for len(f.partials) <= depth {
		buffer, memory := f.board.team.scratch.borrow(f.piece, f.in.Type)
		f.partials = append(f.partials, partial{buffer, memory})
	}
	return f.partials[depth].Items(0, f.mine.Count)
}

func (f *folding) release() {
	if len(f.partials) == 0 {
		return
	}
	for _, p := range f.partials {
		f.board.team.scratch.giveBack(p.memory)
	}
	clear(f.partials)
	f.partials = f.partials[:0]
}
