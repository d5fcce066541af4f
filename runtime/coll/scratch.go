package coll

import (
	"math/bits"

	"mpigo/runtime/datatype"
)

// A scratchPool keeps the temporary memory of finished calls, by powers of two.
type scratchPool struct {
	spare [bits.UintSize][][]byte
	bytes int
}

// keptScratch bounds what the pool holds on to.
const keptScratch = 128 << 20

// borrow returns room for count items of t, and the memory to give back.
func (p *scratchPool) borrow(count int, t *datatype.Type) (datatype.Buffer, []byte) {
	size, plain := plainSize(count, t)
	if !plain || size > keptScratch/2 {
		return datatype.Scratch(count, t), nil
	}
	var memory []byte
	class := rounds(max(size, 64))
	if last := len(p.spare[class]) - 1; last >= 0 {
		memory, p.spare[class] = p.spare[class][last], p.spare[class][:last]
		p.bytes -= len(memory)
	} else {
		memory = make([]byte, 1<<class)
	}
	return itemsAt(memory, count, t), memory
}

func (p *scratchPool) giveBack(memory []byte) {
	if memory != nil && p.bytes+len(memory) <= keptScratch {
		class := rounds(len(memory))
		p.spare[class] = append(p.spare[class], memory)
		p.bytes += len(memory)
	}
}

// plainSize returns the bytes that count items cover, if they lie from the buffer's address upwards.
func plainSize(count int, t *datatype.Type) (size int, ok bool) {
	low, high := t.Span(count)
	// A user's operation may copy whole structs, padding included.
	return max(high, t.LowerBound()+count*t.Extent(), count*t.Extent()), low >= 0 && t.LowerBound() >= 0 && t.Extent() >= 0
}
