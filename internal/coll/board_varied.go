package coll

import (
	"cmp"
	"encoding/binary"

	"mpigo/internal/datatype"
)

// In a gatherv, a scatterv or an alltoallv only a block's two ends know its size, so the ranks cannot agree beforehand
// on how to cut it into turns. They take one turn, in which each writer posts all its blocks or says that they are too
// long. What is too long then goes by the call's plan. A post's size is in its stamp, and one of several blocks is
//
//	the length of each block but the last, in two bytes
//	the blocks, for the ranks after the writer in order

const (
	variedBlock = 1 << 10        // the most bytes a block, on average; longer ones are faster in messages
	mostVaried  = overBudgetCell // bytes in a post
	tooLong     = mostVaried + 1
	lengthSize  = 2
)

func (b *board) moveVaried(c *Call) {
	turn, atRoot := b.takeTurns(1), c.Root == b.rank
	b.err = b.team.checkOwnSizes(c)
	switch {
	case b.err != nil:
	case c.Kind == Gatherv && atRoot:
		b.collectVaried(c, turn)
	case c.Kind == Gatherv:
		if b.postVaried(c, turn, c.Root, 1) {
			b.noteVaried(c, turn, c.Root, 1)
		} else {
			b.runPlan(c)
		}
	case c.Kind == Scatterv && atRoot:
		if b.postVaried(c, turn, b.after(1), b.size-1) {
			b.noteVaried(c, turn, b.after(1), b.size-1)
			copyUnlessSame(c.Out.Buffer, c.In.blocks(b.rank, 1))
		} else {
			b.runPlan(c)
		}
	case c.Kind == Scatterv:
		if b.postedSize(c.Root, turn) != tooLong {
			b.readVaried(c, turn, c.Root, b.size-1)
		} else {
			b.runPlan(c)
		}
	default:
		b.exchangeVaried(c, turn)
	}
}

// collectVaried is the root of a gatherv, which receives messages from just those ranks whose blocks are too long.
func (b *board) collectVaried(c *Call, turn ticket) {
	for distance := 1; distance < b.size; distance++ {
		if writer := b.after(distance); b.postedSize(writer, turn) != tooLong {
			c.served |= 1 << writer
		}
	}
	if b.err != nil {
		return
	}
	b.allHaveBegun()
	for writer := range b.size {
		if c.served>>writer&1 != 0 {
			b.readVaried(c, turn, writer, 1)
		}
	}
	if everyOther := uint32(1<<b.size-1) &^ (1 << b.rank); c.served == everyOther {
		copyUnlessSame(c.Out.blocks(b.rank, 1), c.In.Buffer)
		return
	}
	mismatch := b.err // which must not leave the senders of long blocks waiting
	b.err = nil
	b.runPlan(c)
	b.err = cmp.Or(mismatch, b.err)
}

// exchangeVaried is an alltoallv. If any rank's blocks are too long, all go by the plan; that rank need not wait to know it.
func (b *board) exchangeVaried(c *Call, turn ticket) {
	short := b.postVaried(c, turn, b.after(1), b.size-1)
	for distance := 1; short && distance < b.size; distance++ {
		short = b.postedSize(b.after(distance), turn) != tooLong
	}
	if !short || b.err != nil {
		b.runPlan(c)
		return
	}
	b.allHaveBegun()
	b.noteVaried(c, turn, b.after(1), b.size-1)
	copyUnlessSame(c.Out.blocks(b.rank, 1), c.In.blocks(b.rank, 1))
	for distance := 1; distance < b.size; distance++ {
		b.readVaried(c, turn, b.after(distance), b.size-1)
	}
}

// runPlan makes a call over messages after all, unless it has failed.
func (b *board) runPlan(c *Call) {
	if t := b.team; b.err == nil {
		b.err = t.newRun(c, t.choose(c), b.stamp, b.tag()).complete()
	}
}

// postVaried posts the blocks for so many readers, from the first round the circle, and reports whether they were short enough.
func (b *board) postVaried(c *Call, turn ticket, first, readers int) (short bool) {
	at := lengthSize * (readers - 1)
	size := at
	for i := 0; i < readers && size <= mostVaried; i++ {
		size += min(c.In.blockFor(b.wrap(first+i)).Size(), tooLong)
	}
	short = size <= min(mostVaried, readers*variedBlock)
	if !short {
		size, readers = 0, 0
	}
	memory, ok := b.reserve(turn, size)
	if !ok {
		return false
	}
	for i := range readers {
		block := c.In.blockFor(b.wrap(first + i))
		n := block.Size()
		if i < readers-1 {
			binary.NativeEndian.PutUint16(memory[lengthSize*i:], uint16(n))
		}
		if n > 0 {
			block.Pack(memory[at:at+n], 0)
		}
		at += n
	}
	if !short {
		size = tooLong
	}
	b.postAs(turn, b.stamp.sized(size))
	return short
}

// noteVaried tells the observer of a post, once it is certain to be read.
func (b *board) noteVaried(c *Call, turn ticket, first, readers int) {
	b.announce("shared_cells", "all ranks are on one host, and the blocks are short")
	for i := 0; b.observed && i < readers; i++ {
		if block := c.In.blockFor(b.wrap(first + i)); block.Size() > 0 {
			b.note(Sent, b.wrap(first+i), turn, 0, block)
		}
	}
}

// postedSize waits for a writer's post, and returns its size or tooLong. If the call has failed, that means nothing.
func (b *board) postedSize(writer int, turn ticket) int {
	s := &b.pages[writer].slots[turn.index()]
	if s.ticket.Load() != uint64(turn) && !b.awaitPost(writer, s, turn, twoLinePayload) {
		return tooLong
	}
	if s.stamp.sized(0) != b.stamp || s.previous != b.previous {
		b.compare(writer, s, b.stamp.sized(s.stamp.size()))
	}
	if b.err != nil {
		return tooLong
	}
	return s.stamp.size()
}

// readVaried stores this rank's block of a post that postedSize has found short, and that has so many blocks.
func (b *board) readVaried(c *Call, turn ticket, writer, blocks int) {
	b.announce("shared_cells", "all ranks are on one host, and the blocks are short")
	post := b.payload(writer, turn, b.pages[writer].slots[turn.index()].stamp.size())
	length := func(block int) int { return int(binary.NativeEndian.Uint16(post[lengthSize*block:])) }
	data, own := post[lengthSize*(blocks-1):], min(b.after(b.size-1-writer), blocks-1)
	for earlier := range own {
		data = data[length(earlier):]
	}
	if own < blocks-1 {
		data = data[:length(own)]
	}

	target := c.Out.blockFor(writer)
	if !c.Kind.fits(len(data), target.Size()) {
		b.err = cmp.Or(b.err, sizeMismatch(b.stamp.procedure(), writer, len(data), b.rank, target.Size()))
	} else if len(data) > 0 {
		target.Unpack(data, 0)
		if b.observed {
			b.note(Received, writer, turn, 0, datatype.OfBytes(data))
		}
	}
}
