package coll

import (
	"math/bits"
	"runtime/debug"
	"sync"
	"time"

	"mpigo/internal/datatype"
)

// A scratchPool keeps the temporary memory of finished calls, by powers of two. Once large
// pieces have gone unused for a while, a timer gives them back to the system.
//
// The small pieces belong to the gate. The timer runs outside it, so all that it touches is under mu.
type scratchPool struct {
	small pieces

	mu      sync.Mutex
	large   pieces
	used    bool // since the timer's last look
	looking bool
}

type pieces struct {
	spare [bits.UintSize][][]byte
	bytes int
}

const (
	largeScratch = 256 << 10
	keptSmall    = 2 << 20
	keptLarge    = 128 << 20
	idleScratch  = time.Second
)

// borrow returns room for count items of t, and the memory to give back.
func (p *scratchPool) borrow(count int, t *datatype.Type) (datatype.Buffer, []byte) {
	size, plain := plainSize(count, t)
	var memory []byte
	switch {
	case plain && size <= largeScratch:
		memory = p.small.take(size)
	case plain:
		memory = p.takeLarge(size)
	default:
		if low, high := t.Span(count); high-low > largeScratch {
			p.giveBack(p.takeLarge(largeScratch + 1)) // so that the garbage is looked at
		}
		return datatype.Scratch(count, t), nil
	}
	return itemsAt(memory, count, t), memory
}

func (p *scratchPool) takeLarge(size int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size > keptLarge/2 {
		return make([]byte, size)
	}
	return p.large.take(size)
}

func (p *scratchPool) giveBack(memory []byte) {
	if len(memory) <= largeScratch {
		p.small.keep(memory, keptSmall)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(memory) <= keptLarge/2 {
		p.large.keep(memory, keptLarge)
	}
	p.used = true
	if !p.looking {
		p.looking = true
		time.AfterFunc(idleScratch, p.look)
	}
}

func (p *scratchPool) look() {
	p.mu.Lock()
	idle := !p.used
	p.used, p.looking = false, !idle
	if idle {
		p.large = pieces{}
	} else {
		time.AfterFunc(idleScratch, p.look)
	}
	p.mu.Unlock()
	if idle {
		debug.FreeOSMemory()
	}
}

func (p *pieces) take(size int) (memory []byte) {
	class := rounds(max(size, 64))
	last := len(p.spare[class]) - 1
	if last < 0 {
		return make([]byte, 1<<class)
	}
	memory, p.spare[class][last] = p.spare[class][last], nil
	p.spare[class] = p.spare[class][:last]
	p.bytes -= len(memory)
	return memory
}

func (p *pieces) keep(memory []byte, limit int) {
	if memory != nil && p.bytes+len(memory) <= limit {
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
