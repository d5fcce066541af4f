package coll

// flatLimit is the most ranks that each read every other's line in one exchange.
const flatLimit = 8

// groups cut a board's ranks into subtrees of the fold. A group's first rank posts for all of it,
// so that an exchange costs a rank about twice the square root of size in cache lines.
type groups struct {
	grain  int   // the most ranks in one
	heads  []int // the first rank of each
	lo, hi int   // this rank's
}

// groupsOf leaves a crowded host flat: there a second hand-off costs more than any number of lines.
func groupsOf(rank, size int, crowded bool) groups {
	g, f := groups{grain: 1}, foldOf(size, 0)
	if size > flatLimit && !crowded {
		g.grain = 1 << ((rounds(size) + 1) / 2)
	}
	var cut func(lo, hi int)
	cut = func(lo, hi int) {
		if hi-lo > g.grain {
			cut(lo, f.split(lo, hi))
			cut(f.split(lo, hi), hi)
		} else if g.heads = append(g.heads, lo); lo <= rank && rank < hi {
			g.lo, g.hi = lo, hi
		}
	}
	cut(0, size)
	return g
}

// barrier is one turn: a head posts once its group has, and everyone reads the heads.
func (b *board) barrier() {
	turn, g := b.takeTurns(1), &b.groups
	if b.rank == g.lo && !b.hasPosted(turn) {
		if !b.awaitPosts(turn, b.all[g.lo:g.hi]) {
			return
		}
		for rank := g.lo + 1; rank < g.hi; rank++ {
			b.hear(rank, turn)
		}
	}
	if _, ok := b.reserve(turn, 0); ok {
		if b.post(turn); b.observed {
			b.note(Sent, g.reader(b.rank), turn, 0, nothing)
		}
	}
	if !b.awaitPosts(turn, g.heads) {
		return
	}
	for _, head := range g.heads {
		if head != b.rank {
			b.hear(head, turn)
		}
	}
	b.allHaveBegun()
}

// reader returns who reads what a rank of this group posts.
func (g *groups) reader(rank int) int {
	if rank == g.lo {
		return everyone
	}
	return g.lo
}

func (b *board) hear(rank int, turn ticket) {
	if b.read(rank, turn, 0); b.observed {
		b.note(Received, rank, turn, 0, nothing)
	}
}
