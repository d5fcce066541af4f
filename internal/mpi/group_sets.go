package mpi

import (
	"slices"

	"mpigo/internal/mpierr"
)

// Union returns g's members, followed by those of other that g lacks.
func (g *Group) Union(other *Group) *Group {
	if g.Size() == 0 {
		return other.derive(other.peers)
	}
	return g.derive(slices.Concat(g.peers, other.filter(g, false)))
}

// Intersection returns those of g's members that other has too.
func (g *Group) Intersection(other *Group) *Group { return g.derive(g.filter(other, true)) }

// Difference returns those of g's members that other lacks.
func (g *Group) Difference(other *Group) *Group { return g.derive(g.filter(other, false)) }

func (g *Group) filter(other *Group, member bool) []int32 {
	return slices.DeleteFunc(slices.Clone(g.peers), func(peer int32) bool { return other.has(peer) != member })
}

// Include returns the members with these distinct ranks, in this order.
func (g *Group) Include(ranks []int) (*Group, error) {
	if err := g.mark(ranks, make([]bool, g.Size())); err != nil {
		return nil, err
	}
	return g.pick(ranks), nil
}

// pick is Include for ranks that are known to be good.
func (g *Group) pick(ranks []int) *Group {
	peers := make([]int32, len(ranks))
	for i, rank := range ranks {
		peers[i] = g.peers[rank]
	}
	return g.derive(peers)
}

// Exclude returns all members but those with these distinct ranks.
func (g *Group) Exclude(ranks []int) (*Group, error) {
	excluded := make([]bool, g.Size())
	if err := g.mark(ranks, excluded); err != nil {
		return nil, err
	}
	peers := make([]int32, 0, g.Size()-len(ranks))
	for rank, peer := range g.peers {
		if !excluded[rank] {
			peers = append(peers, peer)
		}
	}
	return g.derive(peers), nil
}

// mark notes, for each rank of the group, whether it is listed.
func (g *Group) mark(ranks []int, listed []bool) error {
	for _, rank := range ranks {
		if err := g.checkRank(rank); err != nil {
			return err
		}
		if listed[rank] {
			return g.raise(mpierr.Rank.New("rank %d is listed twice", rank))
		}
		listed[rank] = true
	}
	return nil
}

// A Range is the ranks First, First+Stride and so on, as far as Last.
type Range struct{ First, Last, Stride int }

// IncludeRanges is Include for the ranks in these ranges.
func (g *Group) IncludeRanges(ranges []Range) (*Group, error) {
	ranks, err := g.expand(ranges)
	if err != nil {
		return nil, err
	}
	return g.Include(ranks)
}

// ExcludeRanges is Exclude for the ranks in these ranges.
func (g *Group) ExcludeRanges(ranges []Range) (*Group, error) {
	ranks, err := g.expand(ranges)
	if err != nil {
		return nil, err
	}
	return g.Exclude(ranks)
}

// expand lists the ranks in ranges. It stops once there are so many that one must be wrong.
func (g *Group) expand(ranges []Range) (ranks []int, err error) {
	for i, r := range ranges {
		if r.Stride == 0 || r.Stride > 0 && r.First > r.Last || r.Stride < 0 && r.First < r.Last {
			return nil, g.raise(mpierr.Arg.New("range %d has the stride %d, which does not lead from rank %d to rank %d",
				i, r.Stride, r.First, r.Last))
		}
		for step := 0; step <= (r.Last-r.First)/r.Stride && len(ranks) <= g.Size(); step++ {
			ranks = append(ranks, r.First+step*r.Stride)
		}
	}
	return ranks, nil
}
