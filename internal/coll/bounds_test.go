package coll

import "testing"

// cost plays all ranks' plans for a size on paper. It returns the longest chain of messages that
// depend on each other, and the most that a rank sends or receives, in vectors or blocks.
func cost(t *testing.T, key planKey, size int) (depth int, volume float64) {
	type link struct{ from, to int }
	type message struct{ depth, count int }
	type player struct {
		steps          []step
		posted         []step
		depth          int
		sent, received int
	}
	links, players, unit := map[link][]message{}, make([]player, size), 1
	for rank := range players {
		p := (&Team{rank: rank, size: size}).write(key)
		players[rank].steps = p.steps
		if p.measures[input] == inFractions {
			unit = whole
		}
	}
	// play reports whether the rank could take its next step.
	play := func(rank int, p *player) bool {
		switch s := p.steps[0]; s.verb {
		case send:
			links[link{rank, s.peer}] = append(links[link{rank, s.peer}], message{p.depth + 1, s.from.count})
			p.sent += s.from.count
		case receive:
			p.posted = append(p.posted, s)
		case await:
			for ; len(p.posted) > 0; p.posted = p.posted[1:] {
				l := link{p.posted[0].peer, rank}
				if len(links[l]) == 0 {
					return false
				}
				if links[l][0].count != p.posted[0].to.count {
					t.Fatalf("%+v on %d ranks: sizes differ on %v", key, size, l)
				}
				p.depth, p.received = max(p.depth, links[l][0].depth), p.received+links[l][0].count
				links[l] = links[l][1:]
				if len(links[l]) == 0 {
					delete(links, l)
				}
			}
		}
		return true
	}
	for moved := true; moved; {
		moved = false
		for rank := range players {
			for p := &players[rank]; len(p.steps) > 0 && play(rank, p); p.steps = p.steps[1:] {
				moved = true
			}
		}
	}
	for rank, p := range players {
		if len(p.steps) > 0 || len(links) > 0 {
			t.Fatalf("%+v on %d ranks: rank %d is stuck, or %d links hold messages", key, size, rank, len(links))
		}
		depth, volume = max(depth, p.depth), max(volume, float64(max(p.sent, p.received))/float64(unit))
	}
	return depth, volume
}

// With one message a round, nothing reaches all ranks in under log = ⌈log₂ n⌉ rounds. A rank must
// move a vector in a broadcast, a reduce or a scan, nearly two in an allreduce, and n-1 blocks in
// the others. A latency algorithm keeps to the first bound and a bandwidth algorithm to the
// second, but for the factors here; folding to a power of two adds two rounds and a vector.
func TestRoundsAndBytes(t *testing.T) {
	for _, size := range []int{2, 3, 8, 13, 33, 128, 1000, 1024} {
		log, n, folded := rounds(size), float64(size), 0
		if size != floorPower(size) {
			folded = 1
		}
		logs, extra := float64(log), float64(folded)
		for _, c := range []struct {
			kind      Kind
			algorithm algorithm
			depth     int
			volume    float64
			quadratic bool
		}{
			{Barrier, dissemination, log, 0, false},
			{Barrier, binomial, 2 * log, logs, false},
			{Bcast, binomial, log, logs, false},
			{Bcast, scatterAllgather, log + size - 1, 2, true},
			{Gather, binomial, log, n - 1, false},
			{Gather, linear, 1, n - 1, false},
			{Scatter, binomial, log, n - 1, false},
			{Scatter, linear, 1, n - 1, false},
			{Allgather, bruck, log, n - 1, false},
			{Allgather, ring, size - 1, n - 1, true},
			{Alltoall, bruck, log, logs * n / 2, true},
			{Alltoall, linear, (size-2)/linearWindow + 1, n - 1, true},
			{Alltoall, pairwise, size - 1, n - 1, true},
			{Alltoall, swap, size, n - 1, true},
			{Reduce, binomial, log, logs, false},
			{Reduce, reduceScatterGather, 2 * log, 2 + extra, false},
			{Allreduce, recursiveDoubling, log + folded, logs, false},
			{Allreduce, reduceScatterAllgather, 2 * log, 2 + extra, false},
			{ReduceScatterBlock, recursiveHalving, log + 1, n * (1 + 1.5*extra), false},
			{ReduceScatterBlock, pairwise, size - 1, n - 1, true},
			{Scan, recursiveDoubling, log, logs, false},
			{Exscan, recursiveDoubling, log + 1, logs + 1, false},
			{Scan, chain, size - 1, 1, false},
		} {
			if c.quadratic && size > 128 {
				continue
			}
			key := planKey{kind: c.kind, algorithm: c.algorithm}
			if c.kind.rooted() {
				key.root = size * 2 / 3
			}
			if depth, volume := cost(t, key, size); depth > c.depth || volume > c.volume {
				t.Errorf("%s by %s on %d ranks takes %d rounds and moves %g; want at most %d and %g",
					kindNames[c.kind], algorithmNames[c.algorithm], size, depth, volume, c.depth, c.volume)
			}
		}
	}
}
