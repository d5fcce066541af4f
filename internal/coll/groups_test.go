package coll

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"mpigo/internal/datatype"
)

func TestGroupsKeepToTheirDomains(t *testing.T) {
	const size = 96
	groupLimit := groupLimitOf(size, false)
	for name, domainOf := range map[string]func(int) int{
		"caches of six": func(rank int) int { return rank / 6 }, "two sockets": func(rank int) int { return rank / 48 },
		"round robin": func(rank int) int { return rank % 2 }, "unbound": func(int) int { return 0 },
	} {
		domains := make([]int, size)
		for rank := range domains {
			domains[rank] = domainOf(rank)
		}
		for rank := range size {
			near, subtrees := nearGroups(rank, groupLimit, domains), subtreeGroups(rank, groupLimit, domains)
			foreign := func(other int) bool { return domains[other] != domains[rank] }
			if slices.ContainsFunc(near.own, foreign) || name != "round robin" && slices.ContainsFunc(subtrees.own, foreign) {
				t.Fatalf("%s: rank %d is in the groups %v and %v", name, rank, near.own, subtrees.own)
			}
			for _, g := range []groups{near, subtrees} {
				if !slices.Contains(g.own, rank) || !slices.Contains(g.heads, g.own[0]) || len(g.own)+len(g.heads) > size/2 {
					t.Fatalf("%s: rank %d is in %v, and the heads are %v", name, rank, g.own, g.heads)
				}
			}
		}
	}
}

func TestLargeScratchGoesBackOnceIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pool scratchPool
		_, memory := pool.borrow(1<<20, datatype.Double)
		pool.giveBack(memory)
		kept := func() int {
			pool.mu.Lock()
			defer pool.mu.Unlock()
			return pool.large.bytes
		}
		before := kept()
		time.Sleep(3 * idleScratch)
		if after := kept(); before != 8<<20 || after != 0 {
			t.Errorf("%d bytes were kept, and %d later", before, after)
		}
	})
}
