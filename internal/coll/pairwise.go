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
	theirs, below, above := p.once(1), p.once(1), p.once(1)
	lower, highest := in.block(p.rank), p.size-1
	for distance := 1; distance < p.size; distance++ {
		source, arriving := p.around(-distance), above
		if source != highest {
			arriving = theirs
		}
		p.send(p.around(distance), in.block(p.around(distance)))
		p.receive(source, arriving())
		p.await()
		switch {
		case source == 0 && p.rank == highest && !p.key.inPlace:
			p.combine(out, theirs(), lower)
			return
		case source < p.rank:
			p.combine(below(), theirs(), lower)
			lower = below()
		case source != highest:
			p.combine(above(), theirs(), above())
		}
	}
	if p.rank == highest {
		p.move(out, lower)
	} else {
		p.combine(out, lower, above())
	}
}

// pairwiseSplit returns where pairwiseReduceScatter, at a rank, divides the operands of the ranks from lo to hi.
func pairwiseSplit(lo, hi, rank int) int {
	if lo <= rank && rank+1 < hi {
		return rank + 1
	}
	return lo + 1
}
