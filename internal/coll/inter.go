package coll

func interAlgorithm(k Kind) algorithm {
	if k == Barrier || k == Bcast || k == Allgather || k.reduces() {
		return leaders
	}
	return linear
}

// inter writes a collective between two groups. What all ranks of a group give or get alike
// crosses once, through rank 0 of that group; blocks that differ go straight.
func (p planner) inter(remoteSize int, in, out span) {
	across, root, leads := p, p.key.root, p.rank == 0
	across.remote = true
	eachRemote := func(transfer func(int, span), block func(int) span) {
		for i := range remoteSize {
			rank := (p.rank + i) % remoteSize
			transfer(rank, block(rank))
		}
	}
	switch kind := p.key.kind; {
	case kind == Barrier:
		p.binomialSignal(0)
		if leads {
			across.exchange(0, in, out)
		}
		p.binomialBcast(out, 0)

	case kind == Bcast && root == ThisRank:
		across.send(0, out)
	case kind == Bcast:
		if leads {
			across.receive(root, out)
			p.await()
		}
		p.binomialBcast(out, 0)

	case (kind == Gather || kind == Gatherv) && root == ThisRank:
		eachRemote(across.receive, out.block)
	case kind == Gather || kind == Gatherv:
		across.send(root, in)
	case (kind == Scatter || kind == Scatterv) && root == ThisRank:
		eachRemote(across.send, in.block)
	case kind == Scatter || kind == Scatterv:
		across.receive(root, out)

	case kind == Allgather:
		across.send(0, in)
		if leads {
			eachRemote(across.receive, out.block)
			p.await()
		}
		p.binomialBcast(out.part(0, remoteSize), 0)
	case kind == Allgatherv:
		eachRemote(across.receive, out.block)
		eachRemote(across.send, func(int) span { return in })

	case kind == Reduce && root == ThisRank:
		across.receive(0, out)
	case kind.reduces():
		p.interReduction(across, in, out)

	default:
		eachRemote(across.receive, out.block)
		eachRemote(across.send, in.block)
	}
}

func (p planner) interReduction(across planner, in, out span) {
	var ours, theirs span
	leads := p.rank == 0
	if leads {
		ours = p.allocate(in.count)
	}
	p.binomialReduce(in, ours, 0)
	switch p.key.kind {
	case Reduce:
		if leads {
			across.send(p.key.root, ours)
		}
	case Allreduce:
		if leads {
			across.exchange(0, ours, out)
		}
		p.binomialBcast(out, 0)
	default:
		if leads {
			theirs = p.allocate(in.count)
			across.exchange(0, ours, theirs)
		}
		p.linearScatter(theirs, out, 0)
	}
}
