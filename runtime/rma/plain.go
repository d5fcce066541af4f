package rma

import (
	"math"
	"unsafe"

	"mpigo/runtime/datatype"
	"mpigo/runtime/reduce"
)

// plainly recognises the usual accumulate, which is little more than its kernel: at most a chunk
// of one predefined type, into mapped memory, with nothing wrong. It returns nil for any other.
func (w *Win) plainly(local datatype.Buffer, to Target, op *reduce.Op) (*target, datatype.Buffer) {
	if !alike(local, to) || uint(to.Rank) >= uint(len(w.targets)) || !to.Type.Predefined() || !to.Type.Dense() {
		return nil, local
	}
	t, size := &w.targets[to.Rank], local.Size()
	offset := to.Disp * t.unit
	// A dynamic window's size is 0, so nothing fits it.
	if !w.direct(t) || uint(size-1) >= chunkSize || uint(to.Disp|t.unit) > math.MaxInt32 || offset > t.size-size ||
		!op.Predefined() || op.Check(to.Type) != nil {
		return nil, local
	}
	local.Base = displace(t.view, offset)
	return t, local
}

// alike reports whether a buffer is good, and of the target's count and type.
func alike(b datatype.Buffer, to Target) bool {
	return b.Type == to.Type && b.Count == to.Count && b.Check() == nil
}

// accumulate combines origin into memory, after copying that to old unless it is nil.
func (m *mutex) accumulate(op *reduce.Op, origin, memory datatype.Buffer, old unsafe.Pointer) {
	m.lock()
	defer m.unlock()
	if old != nil {
		datatype.Copy(datatype.Buffer{Base: old, Count: memory.Count, Type: memory.Type}, memory)
	}
	if op != reduce.NoOp {
		op.Apply(origin, memory)
	}
}
