package coll

import (
	"math/bits"
	"slices"
)

// A halving is a reduce-scatter over the nodes of a fold. In each round a node gives half of its
// range to a peer and combines the other half. The nearest peer comes first, which keeps rank order.
type halving struct {
	fold
	// cut returns the range of a vector that belongs to the nodes from lo to hi.
	cut func(vector span, lo, hi int) span
}

type halvingRound struct {
	distance    int
	kept, given [2]int
}

func evenHalving(size, favoured int) halving {
	f := foldOf(size, favoured)
	return halving{f, func(vector span, lo, hi int) span { return vector.piece(lo, hi, f.nodes) }}
}

func (h halving) of(vector span, nodes [2]int) span { return h.cut(vector, nodes[0], nodes[1]) }

func (h halving) rounds(node int) (rounds []halvingRound) {
	kept := [2]int{0, h.nodes}
	for distance := 1; distance < h.nodes; distance *= 2 {
		middle := (kept[0] + kept[1]) / 2
		lower, upper := [2]int{kept[0], middle}, [2]int{middle, kept[1]}
		if node&distance != 0 {
			lower, upper = upper, lower
		}
		kept, rounds = lower, append(rounds, halvingRound{distance, lower, upper})
	}
	return rounds
}

// holder returns the node that ends up with a node's range, and the other way round.
func (h halving) holder(node int) int {
	return int(bits.Reverse64(uint64(node)) >> (64 - rounds(h.nodes)))
}

// halve leaves a finished range in each speaker's work, and reports whether this rank is one.
func (p planner) halve(h halving, in span, work func() span) bool {
	theirs := p.once(in.count)
	mine, speaks := p.foldIn(h.fold, in, work, theirs)
	if !speaks {
		return false
	}
	node := h.node(p.rank)
	for _, round := range h.rounds(node) {
		peer, arrived := h.speaker(node^round.distance), h.of(theirs(), round.kept)
		p.exchange(peer, h.of(mine, round.given), arrived)
		p.merge(h.of(work(), round.kept), h.of(mine, round.kept), arrived, peer < p.rank)
		mine = work()
	}
	p.move(work(), mine)
	return true
}

// halvingAllreduce is a reduce-scatter, then its rounds backwards as an allgather.
func (p planner) halvingAllreduce(in, out span) {
	h := evenHalving(p.size, 0)
	if p.halve(h, in, fixed(out)) {
		node := h.node(p.rank)
		for _, round := range slices.Backward(h.rounds(node)) {
			p.exchange(h.speaker(node^round.distance), h.of(out, round.kept), h.of(out, round.given))
		}
	}
	p.foldOut(h.fold, out)
}

// halvingReduce is a reduce-scatter, then its rounds backwards as a gather.
func (p planner) halvingReduce(in, out span, root int) {
	h, work := evenHalving(p.size, root), fixed(out)
	if p.rank != root {
		work = p.once(in.count)
	}
	if !p.halve(h, in, work) {
		return
	}
	node := h.node(p.rank)
	for _, round := range slices.Backward(h.rounds(node)) {
		peer := h.speaker(node ^ round.distance)
		if (node^h.node(root))&round.distance != 0 {
			p.await()
			p.send(peer, h.of(work(), round.kept))
			break
		}
		p.receive(peer, h.of(work(), round.given))
	}
	p.await()
}

// halvingReduceScatter halves along the ranks' shares, and sends each from its holder to its owner.
func (p planner) halvingReduceScatter(in, out span) {
	f, work := foldOf(p.size, 0), p.once(in.count)
	h := halving{f, func(vector span, lo, hi int) span { return vector.part(f.first(lo), f.first(hi)) }}
	other := h.holder(f.node(p.rank))
	if p.halve(h, in, work) {
		for owner := f.first(other); owner < f.first(other+1); owner++ {
			if owner == p.rank {
				p.move(out, work().block(owner))
			} else {
				p.send(owner, work().block(owner))
			}
		}
	}
	if holder := f.speaker(other); holder != p.rank {
		p.receive(holder, out)
	}
}
