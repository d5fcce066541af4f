package coll

import "slices"

// A branch is a subtree: consecutive ranks, and the one of them that speaks for the others.
type branch struct{ head, lo, hi int }

// binomialSplit returns where the ranks from lo to hi divide.
func binomialSplit(lo, hi int) int { return lo + floorPower(hi-lo-1) }

// tree returns this rank's place in a binomial tree of depth ⌈log₂ size⌉, its largest child first.
// Subtrees are ranges of ranks whatever the root, so blocks stay together and operands in order.
func (p planner) tree(root int) (parent int, own branch, children []branch) {
	at := branch{root, 0, p.size}
	parent, own = NoRank, at
	for at.hi-at.lo > 1 {
		middle := binomialSplit(at.lo, at.hi)
		near, far := branch{at.head, at.lo, middle}, branch{middle, middle, at.hi}
		if at.head >= middle {
			near, far = branch{at.head, middle, at.hi}, branch{at.lo, at.lo, middle}
		}
		at = near
		if p.rank == near.head {
			children = append(children, far)
		} else if far.lo <= p.rank && p.rank < far.hi {
			at = far
			if p.rank == far.head {
				parent, own = near.head, far
			}
		}
	}
	return parent, own, children
}

// binomialBcast doubles the ranks that have the data in each round.
func (p planner) binomialBcast(data span, root int) {
	parent, _, children := p.tree(root)
	if p.rank != root {
		p.receive(parent, data)
		p.await()
	}
	for _, child := range children {
		p.send(child.head, data)
	}
}

// binomialSignal tells the root that all ranks have arrived.
func (p planner) binomialSignal(root int) {
	parent, _, children := p.tree(root)
	for _, child := range children {
		p.receive(child.head, span{})
	}
	p.await()
	if p.rank != root {
		p.send(parent, span{})
	}
}

// binomialReduce combines all inputs, in rank order, into the root's out, which only it uses.
func (p planner) binomialReduce(in, out span, root int) {
	parent, _, children := p.tree(root)
	theirs := p.once(in.count)
	if p.rank != root && len(children) > 0 {
		out = p.allocate(in.count)
	}
	for _, child := range slices.Backward(children) {
		p.receive(child.head, theirs())
		p.await()
		p.merge(out, in, theirs(), child.head < p.rank)
		in = out
	}
	if p.rank == root {
		p.move(out, in)
	} else {
		p.send(parent, in)
		p.await()
	}
}

// binomialGather passes each subtree's blocks up in one message.
func (p planner) binomialGather(in, out span, root int) {
	parent, own, children := p.tree(root)
	if p.rank != root && len(children) == 0 {
		p.send(parent, in)
		return
	}
	if p.rank != root {
		out = p.allocate(own.hi - own.lo)
	}
	for _, child := range children {
		p.receive(child.head, out.part(child.lo-own.lo, child.hi-own.lo))
	}
	p.move(out.block(p.rank-own.lo), in)
	p.await()
	if p.rank != root {
		p.send(parent, out)
	}
}

// binomialScatter passes each subtree's blocks down in one message.
func (p planner) binomialScatter(in, out span, root int) {
	parent, own, children := p.tree(root)
	if p.rank != root {
		in = out
		if len(children) > 0 {
			in = p.allocate(own.hi - own.lo)
		}
		p.receive(parent, in)
		p.await()
	}
	for _, child := range children {
		p.send(child.head, in.part(child.lo-own.lo, child.hi-own.lo))
	}
	p.move(out, in.block(p.rank-own.lo))
}
