package hang

import (
	"fmt"
	"slices"
	"strings"
)

// A cycle is ranks of which each waits for the next, and the last for the first.
type cycle []Wait

// A Wait is one rank's want.
type Wait struct {
	Rank int
	Want Want
}

// findCycle returns the first cycle that a walk from the lowest rank meets, or nil.
func findCycle(ranks []Rank) cycle {
	wants := map[int][]Want{} // of the ranks that the walk has yet to reach
	for _, r := range ranks {
		for _, call := range r.Calls {
			wants[r.Rank] = append(wants[r.Rank], call.Wants...)
		}
	}
	var path cycle
	onPath := map[int]int{}
	var walk func(rank int) cycle
	walk = func(rank int) cycle {
		if at, ok := onPath[rank]; ok {
			return path[at:]
		}
		own, depth := wants[rank], len(path)
		delete(wants, rank)
		onPath[rank] = depth
		defer delete(onPath, rank)
		for _, want := range own {
			path = append(path[:depth], Wait{rank, want})
			if found := walk(want.Peer); found != nil {
				return found
			}
		}
		return nil
	}
	for _, r := range ranks {
		if found := walk(r.Rank); found != nil {
			return found
		}
	}
	return nil
}

// Cycle returns waits of which each is for the rank of the next, or nil.
func Cycle(ranks []Rank) []Wait { return findCycle(ranks) }

func (c cycle) onlySends() bool {
	return !slices.ContainsFunc(c, func(e Wait) bool { return !e.Want.sends() })
}

func (c cycle) String() string {
	const shown = 8
	switch len(c) {
	case 1:
		return fmt.Sprintf("rank %d waits for itself", c[0].Rank)
	case 2:
		return fmt.Sprintf("rank %d waits for rank %d, which waits for rank %[1]d", c[0].Rank, c[1].Rank)
	}
	var steps []string
	for _, e := range append(slices.Clone(c), c[0]) {
		steps = append(steps, fmt.Sprint(e.Rank))
	}
	if len(c) > shown {
		steps = slices.Replace(steps, shown/2, len(steps)-shown/2, "...")
	}
	return fmt.Sprintf("rank %s (%d ranks, each waiting for the next)", strings.Join(steps, " -> "), len(c))
}
