package coll

// ringAllgather passes each rank's block once round the ranks. The rank called full, if there
// is one, has them all already and is sent none.
func (p planner) ringAllgather(block func(rank int) span, full int) {
	for round := range p.size - 1 {
		if next := p.around(1); next != full {
			p.send(next, block(p.around(-round)))
		}
		if p.rank != full {
			p.receive(p.around(-1), block(p.around(-round-1)))
		}
		p.await()
	}
}

// scatterAllgather is a broadcast in which no rank sends more than twice the data: the root
// scatters it down a tree, and the pieces go round a ring.
func (p planner) scatterAllgather(data span, root int) {
	parent, own, children := p.tree(root)
	if p.rank != root {
		p.receive(parent, data.piece(own.lo, own.hi, p.size))
		p.await()
	}
	for _, child := range children {
		p.send(child.head, data.piece(child.lo, child.hi, p.size))
	}
	p.await()
	p.ringAllgather(func(rank int) span { return data.piece(rank, rank+1, p.size) }, root)
}
