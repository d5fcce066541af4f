package coll

const chainPieces = 16

// chainScan passes the running result from rank to rank in pieces, so that each rank sends the
// vector once and all work at the same time.
func (p planner) chainScan(in, out span, exclusive bool) {
	first, last := p.rank == 0, p.rank == p.size-1
	lower, running := p.once(in.count), fixed(out)
	if exclusive {
		running = p.once(in.count)
	}
	for i := range chainPieces {
		piece := func(s span) span { return s.piece(i, i+1, chainPieces) }
		onward := piece(in)
		if !first {
			p.receive(p.rank-1, piece(lower()))
			p.await()
		}
		if !first && !(exclusive && last) {
			onward = piece(running())
			p.combine(onward, piece(lower()), piece(in))
		}
		if !last {
			p.send(p.rank+1, onward)
		}
		if exclusive && !first {
			p.move(piece(out), piece(lower()))
		} else if !exclusive {
			p.move(piece(out), onward)
		}
	}
}
