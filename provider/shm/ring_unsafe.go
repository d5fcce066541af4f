package shm

import (
	"sync/atomic"
	"unsafe"

	"mpigo/internal/shmem"
	"mpigo/provider"
)

// A ring carries frames from one writer to one reader.
//
//	0      how far the reader has come, published in batches
//	128    who writes, the next ring announced to the same reader, and whether the ring is dormant
//	256    frames, each starting a cache line: an 8-byte flag, then the frame
//
// Positions count bytes from the ring's first use and never wrap. A flag holds its own position
// and the frame's size, so it shares a line with a small frame, and the reader need not clear it.
//
// The writer fills a frame and then publishes its flag; the reader touches no frame before it has loaded that flag.
// The reader publishes how far it has come only after it has delivered those frames, and the writer stays within
// one capacity of that. Before it publishes a flag, the writer clears the next if old data there would pass for one.
const (
	consumedAt = 0
	writerAt   = 128
	nextRingAt = 136
	dormantAt  = 144
	framesAt   = 256

	flagSize = 8
	skip     = 1<<31 - 1 // in place of a size: the next frame is at the start of the ring
	moved    = skip - 1  // likewise: it is in the ring that this frame announces
)

// stamp is the upper half of the flag at a position; no flag of fresh memory has it.
func stamp(position uint64) uint64 { return uint64(uint32(position/shmem.LineSize) | 1<<31) }

func paddedSize(frameSize int) uint64 {
	return uint64(flagSize+frameSize+shmem.LineSize-1) &^ (shmem.LineSize - 1)
}

// largestFrame leaves room for several frames, so that the two copies overlap.
func largestFrame(capacity int) int { return capacity/4 - flagSize }

type ring struct {
	frames   unsafe.Pointer
	mask     uint64 // the capacity, a power of two, less one
	consumed *atomic.Uint64
	dormant  *atomic.Uint64
	position uint64
	shuttles *shuttlePool
}

func ringIn(memory []byte, f *shuttlePool) ring {
	return ring{frames: unsafe.Pointer(&memory[framesAt]), mask: uint64(len(memory) - framesAt - 1), consumed: shmem.Word(memory, consumedAt), dormant: shmem.Word(memory, dormantAt), shuttles: f}
}

func (r *ring) capacity() uint64 { return r.mask + 1 }

// tail returns the bytes from the present position to the end of the ring.
func (r *ring) tail() uint64 { return r.capacity() - r.position&r.mask }

func (r *ring) flag(position uint64) *atomic.Uint64 {
	return (*atomic.Uint64)(unsafe.Add(r.frames, position&r.mask))
}

// frame returns the frame at the present position, which must fit the tail.
func (r *ring) frame(size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(r.frames, r.position&r.mask+flagSize)), uint32(size))
}

type writer struct {
	ring
	limit     uint64 // the position up to which the ring is known to be free, within this lap
	nextClaim uint64 // the position
	reserved  int    // the size, or a shuttle's announcement
}

// Filling a longFrame takes long enough to fetch the next flag meanwhile, which publish looks at.
const longFrame = 1 << 10

// A shortFrame arrives sooner in the lines after its flag than in a shuttle, which can be fetched only once the flag has come.
const shortFrame = 2*shmem.LineSize - flagSize

// Reserve returns room for a frame, or nil.
func (w *writer) Reserve(size int) []byte {
	if size > shortFrame && size <= shuttleFrame && len(w.shuttles.held) > 0 {
		return w.reserveShuttle(size)
	}
	if w.position+paddedSize(size) > w.limit && !w.makeRoom(paddedSize(size)) {
		return nil
	}
	w.reserved = size
	if size > longFrame {
		shmem.Prefetch(unsafe.Pointer(w.flag(w.position+paddedSize(size))), 1)
	}
	return w.frame(size)
}

func (w *writer) reserveShuttle(size int) (frame []byte) {
	if w.Reserve(0) != nil {
		frame, w.reserved = w.shuttles.reserve(size)
	}
	return frame
}

func (w *writer) makeRoom(need uint64) bool {
	waste, free := w.tail(), w.consumed.Load()+w.capacity()
	if waste >= need {
		waste = 0
	}
	if w.position+waste+need > free {
		return false
	}
	if waste > 0 {
		w.publish(skip, waste)
	}
	w.limit = min(free, w.position+w.tail())
	return true
}

func (w *writer) commit() {
	length := paddedSize(w.reserved)
	if w.reserved >= shuttled {
		length = shmem.LineSize
		w.shuttles.markSent()
	}
	w.publish(uint64(w.reserved), length)
}

// A line is a frame that shares its flag's cache line.
type line struct {
	flag uint64
	head provider.Head
	body [provider.ShortBody]byte
}

const lineHead = uint64(unsafe.Sizeof(provider.Head{}))

func (w *writer) line() *line { return (*line)(unsafe.Pointer(w.flag(w.position))) }

// A burst of one-line frames claims lines once in claimEvery frames, and a few more than it will fill by then.
const claimEvery, claimedLines = 8, 10

// shortestBurst is how many frames follow the first before they count as one. A halo exchange has fewer.
const shortestBurst = 4

// claimAhead takes the next lines from the reader's cache, all at once. Leaving Go waits for every store, so each
// frame would otherwise wait for its own line. It takes stores: some processors do not prefetch a line that they share.
func (w *writer) claimAhead() {
	end := min(w.limit, w.position+claimedLines*shmem.LineSize)
	for at := w.position; at < end; at += shmem.LineSize {
		shmem.Publish(w.flag(at), 0)
	}
	shmem.PrefetchForWriting(unsafe.Pointer(w.flag(end)), claimEvery)
	w.nextClaim = w.position + claimEvery*shmem.LineSize
}

func (w *writer) publish(size, length uint64) {
	at, next := w.position, w.position+length
	// An old payload could pass for the next flag. Looking costs less than always clearing,
	// which would take that line away from the reader.
	if stale := w.flag(next); stale.Load()>>32 == stamp(next) {
		stale.Store(0)
	}
	shmem.Publish(w.flag(at), stamp(at)<<32|size)
	w.position = next
}

type reader struct {
	ring
	published uint64
	streak    int // one-line frames in a row that were there when looked for
}

// A reader that has had this many in a row is well behind the writer, and fetches as many lines ahead.
// Closer, it would take them from under the writer.
const backlog = 8

// peek returns the size in the next flag, if that has been written.
func (r *reader) peek() (size uint64, ok bool) {
	flag := r.flag(r.position).Load()
	return uint64(uint32(flag)), flag>>32 == stamp(r.position)
}

// noteEmpty follows a peek that has found nothing. It asks for the line after the flag's, so that a short frame's two lines come at once.
func (r *reader) noteEmpty() {
	r.streak = 0
	r.flag(r.position + shmem.LineSize).Load()
}

// take returns the frame that peek saw, valid until the next release, or nil if that was a skip.
func (r *reader) take(size uint64) []byte {
	if size <= shmem.LineSize-flagSize {
		frame := r.frame(int(size))
		r.position += shmem.LineSize // a constant lets the processor run on before the flag has come
		r.streak++
		if r.streak%backlog == 0 {
			shmem.Prefetch(unsafe.Pointer(r.flag(r.position)), backlog)
		}
		return frame
	}
	if size >= r.tail() {
		r.position += r.tail()
		return nil
	}
	frame := r.frame(int(size))
	r.position += paddedSize(int(size))
	return frame
}

// headStart is how many lines of a shuttle are fetched while its header is being matched.
const headStart = 24

// takeShuttle passes the ring's entry for a shuttle, and returns that shuttle and its frame, or nil for a bad entry.
func (r *reader) takeShuttle(announcement uint64) (number uint8, frame []byte) {
	r.position += shmem.LineSize
	number, frame = r.shuttles.announced(announcement)
	if frame != nil {
		shmem.Prefetch(unsafe.Pointer(unsafe.SliceData(frame)), min(headStart, int(paddedSize(len(frame))/shmem.LineSize)))
	}
	return number, frame
}

// release gives the frames read so far back to the writer, in batches, and reports whether it did.
// A quarter held back, a quarter skipped and a quarter wanted still fit, so the writer never starves.
func (r *reader) release() bool {
	if r.position-r.published <= r.mask/4 {
		return false
	}
	r.published = r.position
	shmem.Publish(r.consumed, r.position)
	return true
}
