package rma

import (
	"bytes"
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// chunkSize bounds the part of an operation that is done in one piece: under its locks, in one
// message, or through scratch memory. It hides the fixed cost of each, and stays in the cache.
const chunkSize = 32 << 10

// A scratch is memory that is reused. Nothing waits or makes progress while it uses one.
type scratch []byte

func (s *scratch) get(size int) []byte {
	*s = slices.Grow((*s)[:0], size)
	return (*s)[:size]
}

// scratchBuffers are the scratch memory of a process.
type scratchBuffers struct {
	data, old scratch // an update's
	gathered  scratch // the target's elements, while they are combined
	remote    scratch // the target's memory, while the kernel copies it
	padded    [2]scratch
}

// read returns part of a buffer's packed form, in place if it can.
func (s *scratch) read(b datatype.Buffer, at, length int) []byte {
	if memory, ok := b.Contiguous(); ok {
		return memory[at : at+length]
	}
	packed := s.get(length)
	b.Pack(packed, at)
	return packed
}

// An update is one chunk of an atomic operation.
type update struct {
	op    *reduce.Op
	basic *datatype.Type
	swap  bool   // data is the new value, and then the one to compare with
	data  []byte // packed elements for the start of the chunk
	old   []byte // receives the former contents of the whole chunk, unless it is empty
}

// chunk returns the length of the chunk at a position, which is whole elements and at most limit.
func (o *operation) chunk(at, limit int) int {
	if o.size-at <= limit {
		return o.size - at
	}
	if o.basic != nil {
		limit -= limit % o.basic.Size()
	}
	return limit
}

// dataFor returns what the origin supplies for a chunk.
func (b *scratchBuffers) dataFor(o *operation, at, length int) []byte {
	switch {
	case o.kind == swapping:
		data := b.data.get(2 * length)
		o.origin.Pack(data[:length], 0)
		one(o.compare, o.basic).Pack(data[length:], 0)
		return data
	case at >= o.supplied:
		return nil
	}
	return b.data.read(o.origin, at, min(length, o.supplied-at))
}

// updateFor returns a chunk of an atomic operation. What it fetches is for deliver.
func (b *scratchBuffers) updateFor(o *operation, at, length int) update {
	u := update{op: o.op, basic: o.basic, swap: o.kind == swapping, data: b.dataFor(o, at, length)}
	if o.kind.answered() {
		u.old = b.old.get(length)
	}
	return u
}

func (o *operation) deliver(old []byte, at int) {
	if len(old) > 0 {
		o.result.Unpack(old, at)
	}
}

func (w *Win) performMapped(t *target, o *operation) {
	memory := o.footprint().at(t.view)
	switch o.kind {
	case putting:
		datatype.Copy(memory, o.origin)
	case getting:
		datatype.Copy(o.result, memory)
	default:
		buffers := &w.service.buffers
		for at, length := 0, 0; at < o.size; at += length {
			length = o.chunk(at, chunkSize)
			u := buffers.updateFor(o, at, length)
			buffers.applyAtomically(t, o.footprint(), &u, at, length)
			o.deliver(u.old, at)
		}
	}
}

// applyAtomically updates the chunk at a position of a target buffer that is mapped here.
func (b *scratchBuffers) applyAtomically(t *target, f footprint, u *update, at, length int) {
	touched, _ := f.bounds()
	if f.typ.Dense() {
		touched = span{touched.start + at, touched.start + at + length}
	}
	held := t.stripesOf(touched)
	t.control.stripes.lock(held)
	defer t.control.stripes.unlock(held) // a bad address panics, and must not stop the other ranks
	b.apply(u, f.at(t.view), at)
}

// apply updates memory from a position in its packed form, and returns how many bytes it stored.
func (b *scratchBuffers) apply(u *update, memory datatype.Buffer, at int) (stored int) {
	data := u.data
	if len(u.old) > 0 {
		memory.Pack(u.old, at)
	}
	if u.swap {
		data = data[:len(u.old)]
		if !bytes.Equal(u.old, u.data[len(data):]) {
			return 0
		}
	}
	switch whole, contiguous := memory.Contiguous(); {
	case len(data) == 0 || u.op == reduce.NoOp:
		return 0
	case u.op == reduce.Replace:
		memory.Unpack(data, at)
	case contiguous:
		b.combine(u, whole[at:at+len(data)])
	default:
		gathered := b.gathered.read(memory, at, len(data))
		b.combine(u, gathered)
		memory.Unpack(gathered, at)
	}
	return len(data)
}

// combine applies the operation to packed elements.
func (b *scratchBuffers) combine(u *update, inout []byte) {
	count := len(inout) / u.basic.Size()
	if u.basic.Size() == u.basic.Extent() {
		u.op.Apply(elements(u.data, count, u.basic), elements(inout, count, u.basic))
		return
	}
	// The kernels want pairs such as MPI_DOUBLE_INT with their padding.
	room := count * u.basic.Extent()
	x, y := elements(b.padded[0].get(room), count, u.basic), elements(b.padded[1].get(room), count, u.basic)
	x.Unpack(u.data, 0)
	y.Unpack(inout, 0)
	u.op.Apply(x, y)
	y.Pack(inout, 0)
}

func elements(memory []byte, count int, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: datatype.OfBytes(memory).Base, Count: count, Type: t}
}
