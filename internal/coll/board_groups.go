package coll

import (
	"slices"

	"mpigo/internal/shmem"
)

// flatLimit is the most ranks that each read every other's line in one exchange.
const flatLimit = 8

// groups divide a board's ranks. A group's first rank posts for all of it, so that an exchange costs a rank about twice
// the square root of size in cache lines. No group spans two domains, such as sockets, if that can be helped.
type groups struct {
	heads []int // the first rank of each
	own   []int // this rank's
	ends  []int // for subtrees: by head, the rank after its group
}

// groupLimitOf returns the most ranks in a group. A crowded host stays flat: there a second hand-off costs more than any number of lines.
func groupLimitOf(size int, crowded bool) int {
	if size <= flatLimit || crowded {
		return 1
	}
	return 1 << ((rounds(size) + 1) / 2)
}

// nearGroups may have any ranks of one domain, since a barrier has no order. domains has each rank's.
func nearGroups(rank, groupLimit int, domains []int) (g groups) {
	open := map[int][]int{} // the latest group of each domain
	for r, domain := range domains {
		if len(open[domain])%groupLimit == 0 {
			open[domain] = nil
			g.heads = append(g.heads, r)
		}
		open[domain] = append(open[domain], r)
		if slices.Contains(open[domain], rank) {
			g.own = open[domain]
		}
	}
	return g
}

// subtreeGroups are subtrees of the fold, so that a reduction's result does not depend on where the ranks run.
// Where domains alternate from rank to rank, keeping them apart would leave no groups, and they are mixed.
func subtreeGroups(rank, groupLimit int, domains []int) groups {
	if apart := cutTree(rank, groupLimit, domains); len(apart.heads) <= len(domains)/2 {
		return apart
	}
	return cutTree(rank, groupLimit, make([]int, len(domains)))
}

func cutTree(rank, groupLimit int, domains []int) groups {
	g, f := groups{ends: make([]int, len(domains))}, foldOf(len(domains), 0)
	var cut func(lo, hi int)
	cut = func(lo, hi int) {
		if hi-lo > groupLimit || slices.Min(domains[lo:hi]) != slices.Max(domains[lo:hi]) {
			cut(lo, f.split(lo, hi))
			cut(f.split(lo, hi), hi)
			return
		}
		g.heads, g.ends[lo] = append(g.heads, lo), hi
		for r := lo; r < hi && lo <= rank && rank < hi; r++ {
			g.own = append(g.own, r)
		}
	}
	cut(0, len(domains))
	return g
}

// reader returns who reads what a rank of this group posts.
func (g *groups) reader(rank int) int {
	if rank == g.own[0] {
		return everyone
	}
	return g.own[0]
}

// showDomain writes this rank's domain into its page. The agreement on the board follows, so formGroups finds all of them.
func (b *board) showDomain() {
	if groupLimitOf(b.size, b.crowded) > 1 && b.team.Domain != nil {
		shmem.At[page](b.region.Bytes, pagesAt+b.rank*pageSize).domain.Store(int64(b.team.Domain()))
	}
}

func (b *board) formGroups() {
	b.groupLimit = groupLimitOf(b.size, b.crowded)
	domains := make([]int, b.size)
	for rank := 0; b.groupLimit > 1 && rank < b.size; rank++ {
		domains[rank] = int(b.pages[rank].domain.Load())
	}
	b.near, b.subtrees = nearGroups(b.rank, b.groupLimit, domains), subtreeGroups(b.rank, b.groupLimit, domains)
}
