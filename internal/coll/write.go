package coll

// write lists this rank's steps in a collective.
func (t *Team) write(key planKey) *plan {
	p := planner{plan: &plan{key: key}, rank: t.rank, size: t.size}
	in, out := span{input, 0, 1}, span{output, 0, 1}
	switch key.kind {
	case Bcast, Reduce, Allreduce, Scan, Exscan:
		p.measures = [areas]measure{inFractions, inFractions, inFractions}
		in.count, out.count = whole, whole
	case ReduceScatterBlock, ReduceScatter:
		p.measures = [areas]measure{inShares, inBlocks, inShares}
		in.count = p.size
	case Alltoallv, Alltoallw:
		p.sparse = true
	}
	switch {
	case key.root == NoRank:
	case key.kind >= NeighborAllgather:
		p.neighbors(t.Neighbors, in, out)
	case t.remote != nil:
		p.inter(t.peers, in, out)
	case key.staged:
		t.writeStaged(p, out)
	default:
		t.writeInScope(p, in, out)
	}
	p.await()
	return p.plan
}

// writeStaged broadcasts a packed copy, so that ranks with different datatypes cut it alike.
func (t *Team) writeStaged(p planner, data span) {
	packed := p.allocate(whole)
	if p.rank == p.key.root {
		p.move(packed, data)
	}
	t.writeInScope(p, packed, packed)
	if p.rank != p.key.root {
		p.await()
		p.move(data, packed)
	}
}

func (t *Team) writeInScope(p planner, in, out span) {
	switch p.key.scope {
	case allRanks:
		p.intra(in, out, p.key.root)
	case byHost:
		p.byHost(t.hostMap(), in, out)
	case betweenHosts:
		between, root := p.leaders(t.hostMap())
		between.intra(in, out, root)
	case withinHost:
		p.among(t.hostMap().of(t.rank)).intra(in, out, 0)
	}
}

// intra runs the plan's algorithm within one group.
func (p planner) intra(in, out span, root int) {
	switch kind, algorithm := p.key.kind, p.key.algorithm; {
	case algorithm == dissemination:
		p.dissemination()
	case kind == Barrier:
		p.binomialSignal(0)
		p.binomialBcast(out, 0)

	case algorithm == scatterAllgather:
		p.scatterAllgather(out, root)
	case kind == Bcast:
		p.binomialBcast(out, root)

	case kind == Gather && algorithm == binomial:
		p.binomialGather(in, out, root)
	case kind == Gather || kind == Gatherv:
		p.linearGather(in, out, root)
	case kind == Scatter && algorithm == binomial:
		p.binomialScatter(in, out, root)
	case kind == Scatter || kind == Scatterv:
		p.linearScatter(in, out, root)

	case algorithm == ring:
		p.move(out.block(p.rank), in)
		p.ringAllgather(out.block, -1)
	case kind == Allgather || kind == Allgatherv:
		p.bruckAllgather(in, out)

	case kind.reduces():
		p.reduction(in, out, root)

	case algorithm == bruck:
		p.bruckAlltoall(in, out)
	case algorithm == swap:
		p.swapAlltoall(out)
	case algorithm == pairwise:
		p.linearAlltoall(in, out, 1)
	default:
		p.linearAlltoall(in, out, linearWindow)
	}
}

func (p planner) reduction(in, out span, root int) {
	exclusive := p.key.kind == Exscan
	switch p.key.algorithm {
	case binomial:
		p.binomialReduce(in, out, root)
	case reduceScatterGather:
		p.halvingReduce(in, out, root)
	case reduceScatterAllgather:
		p.halvingAllreduce(in, out)
	case recursiveHalving:
		p.halvingReduceScatter(in, out)
	case pairwise:
		p.pairwiseReduceScatter(in, out)
	case chain:
		p.chainScan(in, out, exclusive)
	case recursiveDoubling:
		if p.key.kind == Allreduce {
			p.doublingAllreduce(in, out)
		} else {
			p.doublingScan(in, out, exclusive)
		}
	}
}
