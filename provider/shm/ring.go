package shm

import (
	"sync/atomic"

	"mpigo/runtime/shmem"
)

// A ring carries frames from one writer to one reader.
//
//	0      how far the reader has come, published in batches
//	128    who writes, and the next ring announced to the same reader
//	256    frames, each starting a cache line: an 8-byte flag, then the frame
//
// Positions count bytes from the ring's first use and never wrap. A flag holds its own position
// and the frame's size, so it shares a line with a small frame, and the reader never writes to
// the lines that it reads.
const (
	consumedAt = 0
	writerAt   = 128
	nextRingAt = 136
	framesAt   = 256

	flagSize = 8
	skip     = 1<<32 - 1 // in place of a size: the next frame is at the start of the ring
)

// stamp is the upper half of the flag at a position; no flag of fresh memory has it.
func stamp(position uint64) uint64 { return uint64(uint32(position/shmem.LineSize) | 1<<31) }

func span(frameSize int) uint64 {
	return uint64(flagSize+frameSize+shmem.LineSize-1) &^ (shmem.LineSize - 1)
}

// largestFrame leaves room for several frames, so that the two copies overlap.
func largestFrame(capacity int) int { return capacity/4 - flagSize }

type ring struct {
	frames   []byte // the length is a power of two
	consumed *atomic.Uint64
	position uint64
}

func ringIn(memory []byte) ring {
	return ring{frames: memory[framesAt:], consumed: shmem.Word(memory, consumedAt)}
}

func (r *ring) offset(position uint64) int { return int(position) & (len(r.frames) - 1) }

type writer struct {
	ring
	limit    uint64 // the position up to which the ring is known to be free
	reserved int
}

func (w *writer) reserve(size int) []byte {
	at := w.offset(w.position)
	if need := span(size); w.position+need > w.limit || at+int(need) > len(w.frames) {
		if !w.makeRoom(need) {
			return nil
		}
		at = w.offset(w.position)
	}
	w.reserved = size
	return w.frames[at+flagSize : at+flagSize+size]
}

func (w *writer) makeRoom(need uint64) bool {
	waste := uint64(len(w.frames) - w.offset(w.position))
	if waste >= need {
		waste = 0
	}
	w.limit = w.consumed.Load() + uint64(len(w.frames))
	if w.position+waste+need > w.limit {
		return false
	}
	if waste > 0 {
		w.publish(skip, waste)
	}
	return true
}

func (w *writer) commit() { w.publish(uint64(w.reserved), span(w.reserved)) }

func (w *writer) publish(size, length uint64) {
	at, next := w.position, w.position+length
	// An old payload could pass for the next flag. Looking costs less than always clearing,
	// which would take that line away from the reader.
	if stale := shmem.Word(w.frames, w.offset(next)); stale.Load()>>32 == stamp(next) {
		stale.Store(0)
	}
	shmem.Publish(shmem.Word(w.frames, w.offset(at)), stamp(at)<<32|size)
	w.position = next
}

type reader struct {
	ring
	published uint64
}

// ready reports whether next may have a frame.
func (r *reader) ready() bool {
	return shmem.Word(r.frames, r.offset(r.position)).Load()>>32 == stamp(r.position)
}

// next returns the oldest frame, or nil. It stays valid until the following release.
func (r *reader) next() []byte {
	for {
		at := r.offset(r.position)
		flag := shmem.Word(r.frames, at).Load()
		if flag>>32 != stamp(r.position) {
			return nil
		}
		if size := int(uint32(flag)); size != skip {
			r.position += span(size)
			return r.frames[at+flagSize : at+flagSize+size]
		}
		r.position += uint64(len(r.frames) - at)
	}
}

// release gives the frames read so far back to the writer, in batches, and reports whether it did.
// A quarter held back, a quarter skipped and a quarter wanted still fit, so the writer never starves.
func (r *reader) release() bool {
	if r.position-r.published < uint64(len(r.frames)/4) {
		return false
	}
	r.published = r.position
	shmem.Publish(r.consumed, r.position)
	return true
}
