package coll

// swapAlltoall works in place with room for one block: in each round, ranks swap in pairs.
func (p planner) swapAlltoall(row span) {
	p.measures[scratch] = inMirrors
	copies := p.allocate(p.size)
	for round := range p.size {
		if peer := (round - p.rank + p.size) % p.size; peer != p.rank {
			p.move(copies.block(peer), row.block(peer))
			p.exchange(peer, copies.block(peer), row.block(peer))
		}
	}
}

// pairwiseReduceScatter sends each share straight to its owner. Operands arrive from ever lower
// ranks, and then from the highest down, so two partial results keep them in rank order.
func (p planner) pairwiseReduceScatter(in, out span) {
	p.measures[scratch] = inBlocks
	theirs, lower, higher := p.allocate(1), p.allocate(1), p.allocate(1)
	p.move(lower, in.block(p.rank))
	for distance := 1; distance < p.size; distance++ {
		source, partial := p.around(-distance), lower
		if source > p.rank {
			partial = higher
		}
		p.send(p.around(distance), in.block(p.around(distance)))
		if source == p.size-1 {
			p.receive(source, higher)
			p.await()
			continue
		}
		p.receive(source, theirs)
		p.await()
		p.combine(partial, theirs, partial)
	}
	if p.rank == p.size-1 {
		p.move(out, lower)
	} else {
		p.combine(out, lower, higher)
	}
}
