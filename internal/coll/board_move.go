package coll

import (
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/shmem"
)

// everyone stands for all ranks where one could be named.
const everyone = -1

// A blockMove is any collective that only moves blocks: one rank or all write, and one or all read.
// The blocks go through the cells in pieces of packed bytes, so writers and readers copy at the same time.
type blockMove struct {
	in, out        *Side
	writer, reader int
	perReader      bool // a writer has a different block for each reader
	bytes          int  // of a block, or of the longest
	varied         bool // the writers' blocks differ in size, which all ranks know
}

// describe fills in all but the sides.
func (d *blockMove) describe(c *Call) {
	d.writer, d.reader, d.bytes = everyone, everyone, c.bytes
	d.perReader = c.Kind == Scatter || c.Kind == Alltoall
	switch c.Kind {
	case Bcast, Scatter:
		d.writer = c.Root
	case Gather:
		d.reader = c.Root
	case Allgatherv:
		d.varied, d.bytes = true, slices.Max(c.Out.Counts)*c.Out.Type.Size()
	}
}

// source returns the block that a writer has for a reader.
func (d *blockMove) source(reader int) datatype.Buffer {
	if d.perReader {
		return d.in.blocks(reader, 1)
	}
	return d.in.Buffer
}

// target returns the block that a reader has for a writer.
func (d *blockMove) target(writer int) datatype.Buffer {
	if d.writer == everyone {
		return d.out.blocks(writer, 1)
	}
	return d.out.Buffer
}

// pieceOf returns how many of n bytes from an offset a writer has, and the stamp that it posts them with.
func (b *board) pieceOf(d *blockMove, writer, offset, n int) (int, stamp) {
	if !d.varied {
		return n, b.stamp
	}
	size := d.out.Counts[writer] * d.out.Type.Size()
	return max(0, min(n, size-offset)), b.stamp.sized(size)
}

// smallestPiece hides the cost of a turn.
const smallestPiece = 4 << 10

// cut returns how many bytes of a block go in one turn, and the number of turns.
func (b *board) cut(d *blockMove) (piece, turns int) {
	piece = b.cellSize
	if d.perReader {
		piece = piece >> rounds(b.size-1)
	}
	// A reader that has nothing to write itself would stand idle until the first piece is there.
	if (d.writer != everyone || d.reader != everyone) && !b.crowded {
		piece = min(piece, max(smallestPiece, d.bytes/4&^(shmem.LineSize-1)))
	}
	if d.bytes <= piece {
		return d.bytes, 1
	}
	return piece, (d.bytes + piece - 1) / piece
}

func (b *board) moveBlocks(d *blockMove) {
	piece, turns := b.cut(d)
	first := b.takeTurns(turns)
	gives, takes := d.writer == everyone || d.writer == b.rank, d.reader == everyone || d.reader == b.rank
	writes, reads := gives && d.reader != b.rank, takes && d.writer != b.rank
	if !reads && turns > 1 {
		b.finish(b.turn - 1)
	}
	// Writing stays a turn ahead of reading, which hides the wait for the others.
	for i := 0; i <= turns && b.err == nil; i++ {
		if writes && i < turns {
			offset := i * piece
			b.postBlocks(d, first+ticket(i), offset, min(piece, d.bytes-offset))
		}
		if i == 0 && gives && takes {
			copyUnlessSame(d.target(b.rank), d.source(b.rank))
		}
		if reads && i > 0 {
			offset := (i - 1) * piece
			b.readBlocks(d, first+ticket(i-1), offset, min(piece, d.bytes-offset))
			if turns > 1 {
				b.finish(first + ticket(i-1))
			}
		}
	}
	if reads && d.writer == everyone {
		b.allHaveBegun()
	}
}

// after returns the rank this far after b's, on a circle.
func (b *board) after(distance int) int { return b.wrap(b.rank + distance) }

// wrap brings a rank that is less than once round the circle back onto it.
func (b *board) wrap(rank int) int {
	if rank >= b.size {
		return rank - b.size
	}
	return rank
}

// postBlocks posts n bytes of each block. Personal ones lie in the order of the ranks after the writer.
func (b *board) postBlocks(d *blockMove, turn ticket, offset, n int) {
	blocks := 1
	if d.perReader {
		blocks = b.size - 1
	}
	n, own := b.pieceOf(d, b.rank, offset, n)
	memory, ok := b.reserve(turn, blocks*n)
	if !ok {
		return
	}
	for i := 0; i < blocks && n > 0; i++ {
		d.source(b.after(i+1)).Pack(memory[i*n:][:n], offset)
	}
	b.postAs(turn, own)
	if b.observed {
		b.note(Sent, d.reader, turn, offset, datatype.OfBytes(memory[:n]))
	}
}

// readers returns how many ranks read a post that is for one rank or for everyone.
func (b *board) readers(reader int) int {
	if reader == everyone {
		return b.size - 1
	}
	return 1
}

// unpack stores posted bytes. A rank that is alone in reading them may overwrite them, which speeds up the cell's next use.
func unpack(target datatype.Buffer, posted []byte, offset int, alone bool) {
	if alone && len(posted) > slotPayload {
		target.UnpackAndDirty(posted, offset)
	} else {
		target.Unpack(posted, offset)
	}
}

func (b *board) readBlocks(d *blockMove, turn ticket, offset, n int) {
	from, to := 1, b.size // the writers' distances
	writers := b.all
	if d.writer != everyone {
		writers = b.all[d.writer:][:1]
		from = d.writer - b.rank
		if from < 0 {
			from += b.size
		}
		to = from + 1
	}
	if !b.awaitPosts(turn, writers) {
		return
	}
	for distance := from; distance < to; distance++ {
		writer := b.after(distance)
		n, expected := b.pieceOf(d, writer, offset, n)
		size, at := n, 0
		if d.perReader {
			size, at = (b.size-1)*n, (b.size-1-distance)*n
		}
		data := b.readAs(writer, turn, size, expected)[at:][:n]
		if b.err != nil {
			return
		}
		if b.observed {
			b.note(Received, writer, turn, offset, datatype.OfBytes(data))
		}
		if n > 0 {
			unpack(d.target(writer), data, offset, d.perReader || b.readers(d.reader) == 1)
		}
	}
}
