package coll

import (
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
	"mpigo/internal/shmem"
)

// A blocking call on a few contiguous values is one exchange of cache lines, which takes less time than the general
// path spends on finding that out. The fast path makes the same posts in the same turn as the general one would,
// so the ranks of one call may differ in which they take. It leaves every bad argument to the general path.

// shortPostLimit is the most that a rank posts on the fast path. The general path would not cut that into turns.
const shortPostLimit = 512

func (t *Team) takesFastPath(k Kind) bool {
	return t.board != nil && t.board.size == t.size && len(t.board.tasks) == 0 && t.Observer == nil && t.calls+1 < mostCalls && t.wantsBoard(k)
}

func isPlain(b datatype.Buffer) bool {
	return b.Plain() && b.Base != InPlace
}

func bytesAt(base unsafe.Pointer, offset, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(base, offset)), n)
}

func (b *board) beginShort(s stamp, root, bytes int) ticket {
	b.begin(b.team.number(s | stamp(Blocking)<<modeShift | stamp(root&rootMask)<<rootShift | stamp(bytes)<<sizeShift))
	return b.takeTurns(1)
}

func (b *board) postBytes(turn ticket, data []byte) {
	if memory, ok := b.reserve(turn, len(data)); ok {
		copy(memory, data)
		b.post(turn)
	}
}

// These fit in the cache line of a slot's ticket, and in that and the one before.
const linePayload, twoLinePayload = 40, 40 + shmem.LineSize

// awaitPost is await for a slot's ticket. Meanwhile it keeps asking for a payload's second line, so that both come at once.
func (b *board) awaitPost(rank int, s *slot, turn ticket, size int) bool {
	if linePayload < size && size <= twoLinePayload && !b.crowded && !b.stalls {
		for range eagerSpins / 2 {
			shmem.Prefetch(unsafe.Pointer(&s.payload[slotPayload-twoLinePayload]), 1)
			if s.ticket.Load() == uint64(turn) {
				return true
			}
		}
	}
	return b.await(rank, &s.ticket, turn, turn)
}

// Barrier makes a blocking barrier.
func (t *Team) Barrier() error {
	if !t.takesFastPath(Barrier) {
		return t.Run(&Call{Kind: Barrier})
	}
	t.board.begin(t.number(stamp(Barrier) | stamp(Blocking)<<modeShift))
	t.board.barrier()
	return t.board.end()
}

// Bcast makes a blocking broadcast.
func (t *Team) Bcast(buffer datatype.Buffer, root int) error {
	if !isPlain(buffer) || buffer.Size() > shortPostLimit || uint(root) >= uint(t.size) || !t.takesFastPath(Bcast) {
		return t.Run(&Call{Kind: Bcast, Out: Side{Buffer: buffer}, Root: root})
	}
	b, data := t.board, bytesAt(buffer.Base, 0, buffer.Size())
	turn := b.beginShort(stamp(Bcast), root, len(data))
	if root == b.rank {
		b.postBytes(turn, data)
	} else if posted := b.read(root, turn, len(data)); b.err == nil {
		copy(data, posted)
	}
	return b.end()
}

// Move makes a blocking gather, scatter, allgather or alltoall. The last two have root 0.
func (t *Team) Move(k Kind, in, out datatype.Buffer, root int) error {
	gives, takes, perReader := k != Scatter || root == t.rank, k != Gather || root == t.rank, k == Scatter || k == Alltoall
	block := in
	if !gives {
		block = out
	}
	fast := isPlain(block) && uint(root) < uint(t.size) && t.takesFastPath(k)
	n, posted, ownIn, ownOut := 0, 0, 0, 0
	if fast {
		n = block.Size()
		posted = n
		if perReader {
			posted, ownIn = n*(t.size-1), n*t.rank
		}
		if k != Scatter {
			ownOut = n * t.rank
		}
		fast = 0 < n && n <= shortPostLimit && posted <= shortPostLimit && (k != Alltoall || n <= t.Settings.Int(directLimit))
	}
	if fast && gives && takes {
		fast = isPlain(out) && out.Size() == n && unsafe.Add(in.Base, ownIn) != unsafe.Add(out.Base, ownOut)
	}
	if !fast {
		return t.Run(&Call{Kind: k, In: Side{Buffer: in}, Out: Side{Buffer: out}, Root: root})
	}

	b := t.board
	turn := b.beginShort(stamp(k), root, n)
	if gives && perReader {
		b.postRow(turn, bytesAt(in.Base, 0, n*b.size), n)
	} else if gives && (k != Gather || !takes) {
		b.postBytes(turn, bytesAt(in.Base, 0, n))
	}
	if gives && takes {
		copy(bytesAt(out.Base, ownOut, n), bytesAt(in.Base, ownIn, n))
	}
	if !gives {
		b.readBlock(bytesAt(out.Base, 0, n), root, turn, posted, true)
	} else if takes && k != Scatter {
		for distance := 1; distance < b.size; distance++ {
			writer := b.after(distance)
			b.readBlock(bytesAt(out.Base, writer*n, n), writer, turn, posted, perReader)
		}
		b.allHaveBegun()
	}
	return b.end()
}

// postRow posts the other ranks' blocks of n bytes, those of the ranks after this one first.
func (b *board) postRow(turn ticket, row []byte, n int) {
	if memory, ok := b.reserve(turn, len(row)-n); ok {
		later := copy(memory, row[(b.rank+1)*n:])
		copy(memory[later:], row[:b.rank*n])
		b.post(turn)
	}
}

// readBlock copies a writer's post of this size or, if that is a row, this rank's block of it.
func (b *board) readBlock(block []byte, writer int, turn ticket, size int, isRow bool) {
	posted := b.read(writer, turn, size)
	if isRow {
		posted = posted[b.after(b.size-1-writer)*len(block):]
	}
	if b.err == nil {
		copy(block, posted)
	}
}

// Reduce makes a blocking reduce, allreduce or scan. The last two have root 0.
func (t *Team) Reduce(k Kind, in unsafe.Pointer, out datatype.Buffer, op *reduce.Op, root int) error {
	vector, operands := out, t.size // how many ranks' this one combines
	switch {
	case k == Reduce && root != t.rank:
		vector.Base, operands = in, 0
	case k == Scan:
		operands = t.rank + 1
	}
	var kernel reduce.Kernel
	if isPlain(vector) && in != nil && (in != out.Base || operands == 0) && op != nil && uint(root) < uint(t.size) &&
		t.takesFastPath(k) && t.board.reducesShort(k, vector.Size(), op) {
		kernel = op.Kernel(out.Type)
	}
	if kernel == nil {
		return t.Run(&Call{Kind: k, In: Side{Buffer: datatype.Buffer{Base: in}}, Out: Side{Buffer: out}, Op: op, Root: root})
	}
	if in == InPlace {
		in = out.Base
	}

	b := t.board
	f := &b.short
	f.mine, f.kernel, f.count, f.bytes = in, kernel, out.Count, out.Size()
	f.turn = b.beginShort(stamp(k)|stamp(op.Code())<<opShift, root, f.bytes)
	if k == Allreduce || operands < b.size {
		b.postBytes(f.turn, bytesAt(in, 0, f.bytes))
	}
	if operands > 2 {
		b.folding.setOrder(&Call{Kind: k, Op: op, In: Side{Buffer: out}, bytes: f.bytes})
	}
	if operands > 1 {
		b.foldShort(out.Base, 0, operands, 0)
	} else if operands == 1 {
		copy(bytesAt(out.Base, 0, f.bytes), bytesAt(in, 0, f.bytes))
	}
	if operands == b.size {
		b.allHaveBegun()
	}
	return b.end()
}

// reducesShort reports whether a vector fits a slot, and the general path would have each rank combine whole ones.
func (b *board) reducesShort(k Kind, bytes int, op *reduce.Op) bool {
	if bytes == 0 || bytes > slotPayload {
		return false
	}
	return k == Scan || (k == Reduce || b.groupLimit == 1) && !b.sharesAreFaster(bytes, b.size-1, op)
}

// A shortFold is a folding of plain values that fit a slot.
type shortFold struct {
	turn         ticket
	mine         unsafe.Pointer
	kernel       reduce.Kernel
	count, bytes int
	partials     []*[slotPayload / 8]uint64 // one for each depth that has been needed
}

// foldShort combines the operands of two or more ranks into result, bracketed as by the board's folding.
func (b *board) foldShort(result unsafe.Pointer, lo, hi, depth int) {
	f, middle := &b.short, b.folding.split(lo, hi)
	left := b.shortOperand(lo, middle, depth)
	right := b.shortOperand(middle, hi, depth+1)
	if b.err == nil {
		f.kernel(result, left, right, f.count)
	}
}

func (b *board) shortOperand(lo, hi, depth int) unsafe.Pointer {
	f := &b.short
	switch {
	case hi-lo > 1:
		for len(f.partials) <= depth {
			f.partials = append(f.partials, new([slotPayload / 8]uint64))
		}
		partial := unsafe.Pointer(f.partials[depth])
		b.foldShort(partial, lo, hi, depth+1)
		return partial
	case lo == b.rank:
		return f.mine
	}
	return unsafe.Pointer(unsafe.SliceData(b.read(lo, f.turn, f.bytes)))
}
