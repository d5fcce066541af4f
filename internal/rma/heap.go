package rma

import (
	"cmp"
	"math/bits"
	"os"
	"slices"
	"sort"
	"unsafe"

	"golang.org/x/sys/unix"

	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/shmem"
)

const (
	largestSmall  = 128 << 10 // up to here blocks are powers of two, and keep their pages when they are freed
	largestPooled = 64 << 20  // a larger one has a mapping of its own
	largestChunk  = 256 << 20
	// warmLimit bounds the freed large blocks that keep their pages, as malloc's do.
	warmLimit = 32 << 20
)

// A heap cuts mappings into blocks, with one size in each, so that it needs few. Its records lie apart
// from the blocks, out of the way of a program that writes past one.
type heap struct {
	process *mpi.Process
	chunks  []*chunk // by address
	classes [100]class
	warm    int // bytes
}

// A class is the blocks of one size.
type class struct {
	warm, cold []block // the free ones, with pages and without
	blocks     int     // in all its chunks
}

// A chunk is a mapping that is cut into equal blocks.
type chunk struct {
	shmem.Region
	start     int    // its address
	shared    bool   // it lies in the host's arena
	forget    func() // ends KeepPrivate
	class     *class // nil if it is one block's own
	first     int    // where the first block starts
	blockSize int
	live      []bool
	cold      int // how many of its blocks are
}

type block struct {
	chunk *chunk
	index int
}

func (b block) bytes() []byte {
	return b.chunk.Bytes[b.chunk.first+b.index*b.chunk.blockSize:][:b.chunk.blockSize]
}

func (b block) take() unsafe.Pointer {
	b.chunk.live[b.index] = true
	return unsafe.Pointer(unsafe.SliceData(b.bytes()))
}

func pop(blocks *[]block) block {
	last := len(*blocks) - 1
	b := (*blocks)[last]
	*blocks = (*blocks)[:last]
	return b
}

func heapOf(p *mpi.Process) *heap {
	return mpi.Service(p, func(p *mpi.Process) *heap { return &heap{process: p} })
}

func (h *heap) allocate(size, alignment int) (unsafe.Pointer, error) {
	if size > largestPooled || alignment > defaultAlignment && alignment > os.Getpagesize() {
		return h.allocateAlone(max(size, largestSmall), alignment)
	}
	size = max(size, alignment)
	if size <= largestSmall {
		size = 1 << bits.Len(uint(size-1))
	}
	number, blockSize := shmem.SizeClass(size)
	k := &h.classes[number]
	if len(k.warm) > 0 {
		b := pop(&k.warm)
		if blockSize > largestSmall {
			h.warm -= b.chunk.blockSize
		}
		return b.take(), nil
	}
	if len(k.cold) == 0 {
		if err := h.extend(k, blockSize); err != nil {
			return nil, err
		}
	}
	b := pop(&k.cold)
	b.chunk.cold--
	return b.take(), nil
}

// extend doubles a class's blocks, as far as one chunk can.
func (h *heap) extend(k *class, blockSize int) error {
	blocks := max(largestSmall/blockSize/4, 1, min(k.blocks, largestChunk/blockSize, 4096))
	if blockSize > largestSmall {
		blockSize = roundUp(blockSize, os.Getpagesize())
	}
	c, err := h.addChunk(blocks * blockSize)
	if err != nil && blocks > 1 && blockSize > largestSmall {
		blocks = 1
		c, err = h.addChunk(blockSize)
	}
	if err != nil {
		return err
	}
	c.class, c.blockSize, c.live, c.cold = k, blockSize, make([]bool, blocks), blocks
	k.blocks += blocks
	for index := range slices.Backward(c.live) {
		k.cold = append(k.cold, block{c, index})
	}
	return nil
}

func (h *heap) allocateAlone(size, alignment int) (unsafe.Pointer, error) {
	if err := cmp.Or(checkRoom(size), checkRoom(alignment)); err != nil {
		return nil, err
	}
	c, err := h.addChunk(size + slackFor(alignment))
	if err != nil {
		return nil, err
	}
	c.first, c.blockSize, c.live = padding(c.Bytes, alignment), size, make([]bool, 1)
	return block{c, 0}.take(), nil
}

func (h *heap) addChunk(size int) (*chunk, error) {
	c := new(chunk)
	var err error
	if host := h.process.Shared(); host != nil && host.HasRoomToSpare(size) {
		c.Region, err = host.Allocate(size)
		c.shared = err == nil
	}
	if c.shared {
		c.forget = h.process.KeepPrivate(c.Region)
	} else {
		c.Bytes, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			return nil, mpierr.NoMem.New("allocating %d bytes: %w", size, err)
		}
	}
	c.start = int(shmem.Address(c.Bytes))
	at, _ := h.search(c.start)
	h.chunks = slices.Insert(h.chunks, at, c)
	return c, nil
}

// search finds the chunk that holds an address, or the place for one that would.
func (h *heap) search(address int) (at int, found bool) {
	at = sort.Search(len(h.chunks), func(i int) bool { return h.chunks[i].start+len(h.chunks[i].Bytes) > address })
	return at, at < len(h.chunks) && h.chunks[at].start <= address
}

// free reports whether a live block started at the address.
func (h *heap) free(address int) bool {
	at, found := h.search(address)
	if !found {
		return false
	}
	c := h.chunks[at]
	offset := address - c.start - c.first
	b := block{c, offset / c.blockSize}
	if offset%c.blockSize != 0 || uint(b.index) >= uint(len(c.live)) || !c.live[b.index] {
		return false
	}
	c.live[b.index] = false
	switch k := c.class; {
	case k == nil:
		h.dropChunk(at)
	case c.blockSize <= largestSmall:
		k.warm = append(k.warm, b)
	case h.warm+c.blockSize <= warmLimit:
		h.warm += c.blockSize
		k.warm = append(k.warm, b)
	case c.cold+1 == len(c.live):
		k.cold = slices.DeleteFunc(k.cold, func(other block) bool { return other.chunk == c })
		k.blocks -= len(c.live)
		h.dropChunk(at)
	default:
		b.dropPages()
		c.cold++
		k.cold = append(k.cold, b)
	}
	return true
}

func (b block) dropPages() {
	if b.chunk.shared {
		unix.Madvise(b.bytes(), unix.MADV_REMOVE)
	} else {
		unix.Madvise(b.bytes(), unix.MADV_DONTNEED)
	}
}

func (h *heap) dropChunk(at int) {
	c := h.chunks[at]
	h.chunks = slices.Delete(h.chunks, at, at+1)
	if c.shared {
		c.forget()
		h.process.Shared().Free(c.Region)
	} else {
		unix.Munmap(c.Bytes)
	}
}
