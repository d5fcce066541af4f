package coll

// doublingAllreduce exchanges whole vectors with nodes twice as far away in each round.
func (p planner) doublingAllreduce(in, out span) {
	f, theirs := foldOf(p.size, 0), p.once(in.count)
	if mine, speaks := p.foldIn(f, in, fixed(out), theirs); speaks {
		node := f.node(p.rank)
		for distance := 1; distance < f.nodes; distance *= 2 {
			peer := f.speaker(node ^ distance)
			p.exchange(peer, mine, theirs())
			p.merge(out, mine, theirs(), peer < p.rank)
			mine = out
		}
		p.move(out, mine)
	}
	p.foldOut(f, out)
}

// doublingScan doubles the run of ranks that each result covers in each round. An exclusive
// scan first shifts the inputs by one rank, and leaves rank 0 out.
func (p planner) doublingScan(in, out span, exclusive bool) {
	lowest, theirs := 0, p.once(in.count)
	round := func(distance int) (received bool) {
		if p.rank+distance < p.size {
			p.send(p.rank+distance, in)
		}
		received = p.rank-distance >= lowest
		if received {
			p.receive(p.rank-distance, theirs())
		}
		p.await()
		return received
	}
	if exclusive {
		if !round(1) {
			return
		}
		p.move(out, theirs())
		in, lowest = out, 1
	}
	for distance := 1; distance < p.size; distance *= 2 {
		if round(distance) {
			p.combine(out, theirs(), in)
			in = out
		}
	}
	p.move(out, in)
}

// doublingScanSplit returns where doublingScan divides the operands of the ranks from lo to hi.
func doublingScanSplit(lo, hi int) int { return hi - floorPower(hi-lo-1) }
