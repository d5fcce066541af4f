package coll

import (
	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
	"mpigo/internal/tool"
)

var wholeLimit = tool.Declare(tool.Setting{
	Name: "COLLECTIVE_SHARED_REDUCE_LIMIT", Kind: tool.Bytes, Default: "16K", Max: 1 << 40, Verbosity: tool.TunerDetail, Scope: tool.AllEqual,
	Help: "In a reduction through shared cells, how many more bytes a rank may read to combine whole vectors " +
		"in one exchange than it would if each rank combined a share and there were two.",
})

// reduce combines all ranks' in into out, at the root or at everyone.
func (b *board) reduce(in, out datatype.Buffer, op *reduce.Op, root int) {
	f, bytes := &b.folding, in.Size()
	f.begin(in, out, op, root)
	if bytes > b.cellSize {
		f.piece = b.cellSize / in.Type.Size()
		f.pieces = (in.Count + f.piece - 1) / f.piece
	}
	grouped, reads := root == everyone && b.groupLimit > 1 && f.pieces == 1, b.size-1
	if grouped {
		reads = b.groupLimit + len(b.subtrees.heads)
	}
	switch {
	case b.sharesAreFaster(bytes, reads, op):
		b.announce("shared_shares", "all ranks are on one host, and the vector is long")
		b.reduceShares()
	case grouped:
		b.announce("shared_groups", "many ranks are on one host, and the vector is short")
		b.reduceGroups()
	default:
		b.announce("shared_whole", "all ranks are on one host, and sharing the work would save little")
		b.reduceWhole()
	}
	if root == everyone || root == b.rank {
		b.allHaveBegun()
	}
	f.release()
}

// sharesAreFaster compares reading this many whole vectors with reading every other rank's share twice.
// A user's operation costs more than a read, so there only the shares that it combines count.
func (b *board) sharesAreFaster(bytes, reads int, op *reduce.Op) bool {
	shares, limit := b.size-1, b.team.Settings.Int(wholeLimit)
	if op.Predefined() {
		shares *= 2
	}
	if b.crowded {
		limit *= 4
	}
	return bytes*(reads*b.size-shares) > limit*b.size
}

// reduceWhole has each rank that wants the result combine all the others' posts.
func (b *board) reduceWhole() {
	f := &b.folding
	first, reads := b.takeTurns(f.pieces), f.root == everyone || f.root == b.rank
	if !reads && f.pieces > 1 {
		b.finish(b.turn - 1)
	}
	for i := 0; i <= f.pieces && b.err == nil; i++ {
		if i < f.pieces && f.root != b.rank {
			lo, hi := f.bounds(i)
			b.postItems(first+ticket(i), f.in, lo, hi, f.root)
		}
		if i > 0 && reads && b.awaitPosts(first+ticket(i-1), b.all) {
			lo, hi := f.bounds(i - 1)
			f.selectOperands(first+ticket(i-1), f.in, lo, hi, lo, hi)
			f.into(f.outItems(), 0, b.size, nil)
			if b.readers(f.root) == 1 {
				f.dirtyOperands()
			}
			if f.pieces > 1 {
				b.finish(f.turn)
			}
		}
	}
}

// reduceGroups takes one turn: the head of each group combines its members' posts and posts the result, and all combine the heads'.
func (b *board) reduceGroups() {
	f, g, turn := &b.folding, &b.subtrees, b.takeTurns(1)
	mine, n := f.in, f.in.Count
	if b.rank == g.own[0] && len(g.own) > 1 {
		if !b.awaitPosts(turn, g.own) {
			return
		}
		if !b.hasPosted(turn) {
			f.selectOperands(turn, mine, 0, n, 0, n)
			f.into(f.outItems(), b.rank, g.ends[b.rank], nil)
		}
		mine = f.out
	}
	b.postItems(turn, mine, 0, n, g.reader(b.rank))
	if b.awaitPosts(turn, g.heads) {
		f.selectOperands(turn, mine, 0, n, 0, n)
		f.into(f.outItems(), 0, b.size, g.ends)
	}
}

// reduceShares takes two turns a piece: all post it, then each posts its share of the result.
// Three pieces are under way at once, so that a rank seldom waits.
func (b *board) reduceShares() {
	f := &b.folding
	first, collects := b.takeTurns(2*f.pieces), f.root == everyone || f.root == b.rank
	for i := 0; i <= f.pieces+1 && b.err == nil; i++ {
		turn := first + 2*ticket(i)
		if i < f.pieces {
			b.postOthersShares(turn, i)
		}
		if 0 < i && i <= f.pieces {
			b.reduceOwnShare(turn-2, i-1, collects)
		}
		if i > 1 && collects {
			b.collectShares(turn-3, i-2)
		}
		if i > 0 {
			b.finish(min(turn-2, b.turn-1))
		}
	}
}

func (b *board) postOthersShares(turn ticket, piece int) {
	f := &b.folding
	lo, hi := f.bounds(piece)
	data, size := items(f.in, lo, hi-lo), f.in.Type.Size()
	memory, ok := b.reserve(turn, data.Size())
	if !ok {
		return
	}
	from, to := f.share(piece, b.rank)
	data.Pack(memory[:(from-lo)*size], 0)
	data.Pack(memory[(to-lo)*size:], (to-lo)*size)
	b.post(turn)
	for distance := 1; b.observed && distance < b.size; distance++ {
		from, to := f.share(piece, b.after(distance))
		b.note(Sent, b.after(distance), turn, from, items(f.in, from, to-from))
	}
}

func (b *board) reduceOwnShare(turn ticket, piece int, keeps bool) {
	f := &b.folding
	lo, hi := f.bounds(piece)
	from, to := f.share(piece, b.rank)
	f.selectOperands(turn, f.in, lo, hi, from, to)
	if !keeps {
		b.postBuffer(turn+1, f.value(0, b.size, nil, 0), from, f.root)
	} else {
		f.into(f.outItems(), 0, b.size, nil)
		if f.root == everyone {
			b.postItems(turn+1, f.out, from, to, everyone)
		}
	}
	f.dirtyOperands()
}

func (b *board) collectShares(turn ticket, piece int) {
	f := &b.folding
	for distance := 1; distance < b.size; distance++ {
		from, to := f.share(piece, b.after(distance))
		share := items(f.out, from, to-from)
		data := b.read(b.after(distance), turn, share.Size())
		if b.err != nil {
			return
		}
		unpack(share, data, 0, b.readers(f.root) == 1)
		if b.observed {
			b.note(Received, b.after(distance), turn, from, share)
		}
	}
}

func (b *board) postItems(turn ticket, vector datatype.Buffer, lo, hi, reader int) {
	b.postBuffer(turn, items(vector, lo, hi-lo), lo, reader)
}

// postBuffer posts data, which starts at this item of the call's vector.
func (b *board) postBuffer(turn ticket, data datatype.Buffer, item, reader int) {
	if memory, ok := b.reserve(turn, data.Size()); ok {
		data.Pack(memory, 0)
		b.post(turn)
		if b.observed {
			b.note(Sent, reader, turn, item, data)
		}
	}
}
