package coll

import (
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// A barrier, or a broadcast, scatter or allreduce of a few values, is one exchange of cache lines, which takes less
// time than the general path spends on finding that out. These make the same posts in the same turn as
// it would, so the ranks of one call may differ in which they take.

// linePayload is what shares a cache line with a slot's flag.
const linePayload = 40

// shortPostLimit is the most that a root posts on the fast path. The general path would not cut that into turns.
const shortPostLimit = 512

func (t *Team) takesFastPath(k Kind) bool {
	return t.board != nil && t.board.size == t.size && len(t.board.tasks) == 0 && t.Observer == nil && t.calls+1 < mostCalls && t.wantsBoard(k)
}

func isPlain(b datatype.Buffer) bool {
	return b.Plain() && b.Base != InPlace
}

// fastPathBytes returns the bytes of a valid buffer of up to most, if the call may take the fast path.
func (t *Team) fastPathBytes(k Kind, data datatype.Buffer, most int) ([]byte, bool) {
	if !isPlain(data) || data.Size() > most || !t.takesFastPath(k) {
		return nil, false
	}
	return unsafe.Slice((*byte)(data.Base), data.Size()), true
}

func (b *board) beginLine(s stamp, bytes int) ticket {
	b.begin(b.team.number(s | stamp(bytes)<<sizeShift))
	return b.takeTurns(1)
}

func (b *board) postLine(turn ticket, data []byte) {
	if memory, ok := b.reserve(turn, len(data)); ok {
		copy(memory, data)
		b.post(turn)
	}
}

// Barrier makes a blocking barrier, on the fast path if the team has a board.
func (t *Team) Barrier() error {
	if !t.takesFastPath(Barrier) {
		return t.Run(&Call{Kind: Barrier})
	}
	t.board.begin(t.number(stamp(Barrier) | stamp(Blocking)<<modeShift))
	t.board.barrier()
	return t.board.end()
}

// Bcast makes a blocking broadcast, on the fast path if the buffer is short and contiguous.
func (t *Team) Bcast(buffer datatype.Buffer, root int) error {
	data, ok := t.fastPathBytes(Bcast, buffer, shortPostLimit)
	if !ok || uint(root) >= uint(t.size) {
		return t.Run(&Call{Kind: Bcast, Out: Side{Buffer: buffer}, Root: root})
	}
	b := t.board
	turn := b.beginLine(stamp(Bcast)|stamp(Blocking)<<modeShift|stamp(root&rootMask)<<rootShift, len(data))
	if root == b.rank {
		b.postLine(turn, data)
	} else {
		posted := b.read(root, turn, len(data))
		if b.err == nil {
			copy(data, posted)
		}
	}
	return b.end()
}

// Scatter makes a blocking scatter, on the fast path if all blocks together are short and contiguous.
func (t *Team) Scatter(in, out datatype.Buffer, root int) error {
	block, ok := t.fastPathBytes(Scatter, out, shortPostLimit)
	n, posted := len(block), len(block)*(t.size-1)
	if ok && root == t.rank {
		ok = isPlain(in) && in.Size() == n && unsafe.Add(in.Base, root*n) != out.Base
	}
	if !ok || posted > shortPostLimit || uint(root) >= uint(t.size) {
		return t.Run(&Call{Kind: Scatter, In: Side{Buffer: in}, Out: Side{Buffer: out}, Root: root})
	}
	b := t.board
	turn := b.beginLine(stamp(Scatter)|stamp(Blocking)<<modeShift|stamp(root&rootMask)<<rootShift, n)
	if root != b.rank {
		blocks := b.read(root, turn, posted)
		if b.err == nil {
			copy(block, blocks[b.after(b.size-1-root)*n:])
		}
	} else if memory, ok := b.reserve(turn, posted); ok {
		row := unsafe.Slice((*byte)(in.Base), b.size*n)
		later := copy(memory, row[(root+1)*n:]) // the blocks of the ranks after the root come first
		copy(memory[later:], row[:root*n])
		b.post(turn)
		copy(block, row[root*n:])
	}
	return b.end()
}

// Allreduce makes a blocking allreduce, on the fast path if the vector fits a cache line and the operation is predefined.
func (t *Team) Allreduce(in unsafe.Pointer, out datatype.Buffer, op *reduce.Op) error {
	result, ok := t.fastPathBytes(Allreduce, out, linePayload)
	var kernel reduce.Kernel
	if ok && in != nil && in != out.Base && op != nil && out.Count > 0 && t.board.groupLimit == 1 && !t.board.sharesAreFaster(len(result), t.size-1, op) {
		kernel = op.Kernel(out.Type)
	}
	if kernel == nil {
		return t.Run(&Call{Kind: Allreduce, In: Side{Buffer: datatype.Buffer{Base: in}}, Out: Side{Buffer: out}, Op: op})
	}
	if in == InPlace {
		in = out.Base
	}
	b := t.board
	f := &b.line
	f.turn = b.beginLine(stamp(Allreduce)|stamp(Blocking)<<modeShift|stamp(op.Code())<<opShift, len(result))
	f.mine, f.kernel, f.count, f.bytes = in, kernel, out.Count, len(result)
	b.postLine(f.turn, unsafe.Slice((*byte)(in), len(result)))
	b.foldLines(out.Base, 0, b.size, 0)
	b.allHaveBegun()
	return b.end()
}

// A lineFold is a folding of values that fit a line.
type lineFold struct {
	turn         ticket
	mine         unsafe.Pointer
	kernel       reduce.Kernel
	count, bytes int
	partials     [2 * 20][linePayload / 8]uint64 // two for each level of a tree of a million ranks
}

// foldLines combines the operands of two or more ranks into result, bracketed as by the fold.
func (b *board) foldLines(result unsafe.Pointer, lo, hi, depth int) {
	f, middle := &b.line, lo+1
	if hi-lo > 2 {
		middle = foldOf(b.size, 0).split(lo, hi)
	}
	left := b.lineOperand(lo, middle, depth)
	right := b.lineOperand(middle, hi, depth+1)
	if b.err == nil {
		f.kernel(result, left, right, f.count)
	}
}

func (b *board) lineOperand(lo, hi, depth int) unsafe.Pointer {
	f := &b.line
	switch {
	case hi-lo > 1:
		partial := unsafe.Pointer(&f.partials[depth])
		b.foldLines(partial, lo, hi, depth+1)
		return partial
	case lo == b.rank:
		return f.mine
	}
	return unsafe.Pointer(unsafe.SliceData(b.read(lo, f.turn, f.bytes)))
}
