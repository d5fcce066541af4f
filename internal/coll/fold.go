package coll

// A fold makes any number of ranks a power of two of nodes: the first ranks pair up, and the
// others stand alone. A balanced tree over the nodes is the order of every allreduce.
type fold struct {
	nodes, pairs int
	favoured     int // a rank that speaks for its node, be it the first of it or not
}

func foldOf(size, favoured int) fold {
	nodes := floorPower(size)
	return fold{nodes, size - nodes, favoured}
}

func (f fold) node(rank int) int { return max(rank/2, rank-f.pairs) }

// first returns the lowest rank of a node.
func (f fold) first(node int) int { return node + min(node, f.pairs) }

func (f fold) speaker(node int) int {
	if node == f.node(f.favoured) {
		return f.favoured
	}
	return f.first(node)
}

// split returns where a subtree, of the ranks from lo to hi, divides.
func (f fold) split(lo, hi int) int {
	if from, to := f.node(lo), f.node(hi); to-from > 1 {
		return f.first((from + to) / 2)
	}
	return lo + 1
}

// foldIn combines a pair's inputs in its speaker's work. It returns where the node's operand is,
// and whether this rank speaks for it.
func (p planner) foldIn(f fold, in span, work, theirs func() span) (operand span, speaks bool) {
	node, partner := f.node(p.rank), p.rank^1
	switch {
	case node >= f.pairs:
		return in, true
	case f.speaker(node) != p.rank:
		p.send(partner, in)
		p.await()
		return in, false
	}
	p.receive(partner, theirs())
	p.await()
	p.merge(work(), in, theirs(), partner < p.rank)
	return work(), true
}

// foldOut hands the result from a pair's speaker to its partner.
func (p planner) foldOut(f fold, out span) {
	if node := f.node(p.rank); f.speaker(node) != p.rank {
		p.receive(p.rank^1, out)
	} else if node < f.pairs {
		p.send(p.rank^1, out)
	}
	p.await()
}

func fixed(s span) func() span { return func() span { return s } }
