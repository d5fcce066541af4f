package rma

import (
	"math"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// A plainAccumulate is the usual one, which is little more than its kernel: at most a chunk of one
// predefined type, into mapped memory, with nothing wrong. A window remembers its latest.
type plainAccumulate struct {
	op     *reduce.Op
	typ    *datatype.Type
	kernel reduce.Kernel // nil if the two do not suit
}

func plainAccumulateOf(op *reduce.Op, t *datatype.Type) plainAccumulate {
	a := plainAccumulate{op: op, typ: t}
	size := t.Size()
	switch {
	case !t.Predefined() || !t.Dense() || op == nil || !op.Predefined():
	case op == reduce.NoOp:
		a.kernel = func(_, _, _ unsafe.Pointer, _ int) {}
	case op == reduce.Replace:
		a.kernel = func(dst, origin, _ unsafe.Pointer, n int) { move(dst, origin, n*size) }
	default:
		a.kernel = op.Kernel(t)
	}
	return a
}

// accumulatePlainly combines origin into the target, after copying that to old unless it is nil, and
// reports whether the call was plain enough. Each buffer must be alike with the target, or unused.
func (w *Win) accumulatePlainly(origin, old unsafe.Pointer, to Target, op *reduce.Op) bool {
	if w.plain.op != op || w.plain.typ != to.Type {
		w.plain = plainAccumulateOf(op, to.Type)
	}
	if w.plain.kernel == nil {
		return false
	}
	t, memory, size := w.plainTarget(to)
	if t == nil || size > chunkSize {
		return false
	}
	held := t.lockRun(to, size)
	defer t.control.stripes.unlock(held)
	if old != nil {
		move(old, memory, size)
	}
	w.plain.kernel(memory, origin, memory, to.Count)
	return true
}

// swapPlainly does a compare-and-swap of up to 8 bytes in mapped memory, and reports whether the call was plain enough.
func (w *Win) swapPlainly(origin, compare, result unsafe.Pointer, to Target) bool {
	t, memory, size := w.plainTarget(to)
	if t == nil || size > 8 {
		return false
	}
	var value, expected, old uint64
	move(unsafe.Pointer(&value), origin, size)
	move(unsafe.Pointer(&expected), compare, size)
	held := t.lockRun(to, size)
	defer t.control.stripes.unlock(held)
	move(unsafe.Pointer(&old), memory, size)
	if old == expected {
		move(memory, unsafe.Pointer(&value), size)
	}
	move(result, unsafe.Pointer(&old), size)
	return true
}

func (t *target) lockRun(to Target, size int) stripes {
	start := to.Disp * t.unit
	held := t.stripesOf(span{start, start + size})
	t.control.stripes.lock(held)
	return held
}

// arePlain reports whether single values lie at addresses that need no closer look.
func arePlain(a, b, c unsafe.Pointer) bool {
	return a != nil && b != nil && c != nil
}

// plainTarget finds a sound target buffer that is one run of bytes in mapped memory, open to this rank.
// For any other, t is nil, and the general way says what is wrong with it.
func (w *Win) plainTarget(to Target) (t *target, memory unsafe.Pointer, size int) {
	if uint(to.Rank) >= uint(len(w.targets)) || !to.Type.Dense() {
		return nil, nil, 0
	}
	t, size = &w.targets[to.Rank], to.Count*to.Type.Size()
	offset := to.Disp * t.unit
	// A dynamic window's size is 0, so nothing fits it.
	if !w.direct(t) || size == 0 || uint(to.Disp|t.unit) > math.MaxInt32 || offset > t.size-size {
		return nil, nil, 0
	}
	return t, displace(t.view, offset), size
}

// alike reports whether a buffer is plainly good, and of the target's count and type.
func alike(b datatype.Buffer, to Target) bool {
	return b.Type == to.Type && b.Count == to.Count && b.ObviouslyValid()
}
