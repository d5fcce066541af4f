package coll

// barrier is one turn: a head posts once its group has, and everyone reads the heads.
func (b *board) barrier() {
	turn, g := b.takeTurns(1), &b.near
	if b.rank == g.own[0] && len(g.own) > 1 && !b.hasPosted(turn) {
		if !b.awaitPosts(turn, g.own) {
			return
		}
		for _, rank := range g.own[1:] {
			b.readArrival(rank, turn)
		}
	}
	if _, ok := b.reserve(turn, 0); ok {
		b.post(turn)
		if b.observed {
			b.note(Sent, g.reader(b.rank), turn, 0, nothing)
		}
	}
	if !b.awaitPosts(turn, g.heads) {
		return
	}
	for _, head := range g.heads {
		if head != b.rank {
			b.readArrival(head, turn)
		}
	}
	b.allHaveBegun()
}

func (b *board) readArrival(rank int, turn ticket) {
	b.read(rank, turn, 0)
	if b.observed {
		b.note(Received, rank, turn, 0, nothing)
	}
}
