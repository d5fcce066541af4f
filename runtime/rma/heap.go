package rma

import (
	"cmp"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"mpigo/runtime/info"
	"mpigo/runtime/mpi"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/shmem"
)

// AllocMem returns memory that stays in place until FreeMem. Where it can, it takes it from the
// host's shared memory, so that a window on it is reached by plain loads and stores.
// It honours the hint mpi_minimum_memory_alignment.
func AllocMem(p *mpi.Process, size int, hints *info.Info) (unsafe.Pointer, error) {
	if size < 0 {
		return nil, mpierr.Size.New("size %d is negative", size)
	}
	return heapOf(p).allocate(size, alignmentOf(hints))
}

// FreeMem gives back what AllocMem returned. Like C's free, it accepts nil.
func FreeMem(p *mpi.Process, base unsafe.Pointer) error {
	if base != nil && !heapOf(p).free(address(base)) {
		return mpierr.Base.New("%p did not come from MPI_Alloc_mem, or has been freed", base)
	}
	return nil
}

const (
	alignmentHint    = "mpi_minimum_memory_alignment"
	defaultAlignment = shmem.LineSize

	smallestBlock = defaultAlignment
	blockSizes    = 12 // the powers of two from smallestBlock up
	largestBlock  = smallestBlock << (blockSizes - 1)
	slabSize      = 8 * largestBlock
)

// alignmentOf returns the alignment that hints ask for. Like any hint, a senseless one is ignored.
func alignmentOf(hints *info.Info) int {
	text, _ := hints.Get(alignmentHint)
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < defaultAlignment || n&(n-1) != 0 {
		return defaultAlignment
	}
	return n
}

// A heap hands out small blocks from slabs, which it keeps, and gives each large one a mapping
// of its own, which goes back to the system. Its records lie apart from the blocks, out of the
// way of a program that writes past one.
type heap struct {
	process *mpi.Process
	chunks  []*chunk // by address
	spare   [blockSizes][]block
}

// A chunk is a mapping that is cut into equal blocks.
type chunk struct {
	shmem.Region
	shared    bool   // it lies in the host's arena
	forget    func() // ends KeepPrivate
	first     int    // where the first block starts
	blockSize int
	live      []bool
}

type block struct {
	chunk *chunk
	index int
}

func heapOf(p *mpi.Process) *heap {
	return mpi.Service(p, func(p *mpi.Process) *heap { return &heap{process: p} })
}

func (h *heap) allocate(size, alignment int) (unsafe.Pointer, error) {
	if size > largestBlock || alignment > min(largestBlock, os.Getpagesize()) {
		return h.allocateAlone(max(size, largestBlock+1), alignment)
	}
	class := classOf(max(size, alignment))
	if len(h.spare[class]) == 0 {
		if err := h.addSlab(class); err != nil {
			return nil, err
		}
	}
	last := len(h.spare[class]) - 1
	b := h.spare[class][last]
	h.spare[class] = h.spare[class][:last]
	return b.take(), nil
}

func classOf(size int) int { return bits.Len(uint(size-1) / smallestBlock) }

func (b block) take() unsafe.Pointer {
	b.chunk.live[b.index] = true
	return unsafe.Pointer(&b.chunk.Bytes[b.chunk.first+b.index*b.chunk.blockSize])
}

func (h *heap) addSlab(class int) error {
	blockSize := smallestBlock << class
	c, err := h.addChunk(min(slabSize, 256*blockSize))
	if err != nil {
		return err
	}
	c.blockSize, c.live = blockSize, make([]bool, len(c.Bytes)/blockSize)
	for index := range slices.Backward(c.live) {
		h.spare[class] = append(h.spare[class], block{c, index})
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

// slackFor returns the most that must be skipped at the start of a mapping to reach an alignment.
func slackFor(alignment int) int { return max(0, alignment-os.Getpagesize()) }

// padding returns how many bytes of memory come before the first that has this alignment.
func padding(memory []byte, alignment int) int { return -int(shmem.Address(memory)) & (alignment - 1) }

// checkRoom refuses what malloc would. The arena is sparse, and would fail only when touched.
func checkRoom(size int) error {
	var system unix.Sysinfo_t
	if size <= slabSize || unix.Sysinfo(&system) != nil {
		return nil
	}
	if total := (system.Totalram + system.Totalswap) * uint64(system.Unit); uint64(size) > total {
		return mpierr.NoMem.New("%d bytes are more than this host's %d bytes of memory and swap", size, total)
	}
	return nil
}

func (h *heap) addChunk(size int) (*chunk, error) {
	c := new(chunk)
	var err error
	if host := h.process.Shared(); host != nil {
		c.Region, err = host.Allocate(size)
		c.shared = err == nil
	}
	if c.shared {
		c.forget = h.process.KeepPrivate(c.Region)
	} else {
		if c.Bytes, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON); err != nil {
			return nil, mpierr.NoMem.New("allocating %d bytes: %w", size, err)
		}
	}
	at, _ := h.search(c.start())
	h.chunks = slices.Insert(h.chunks, at, c)
	return c, nil
}

func (c *chunk) start() int { return int(shmem.Address(c.Bytes)) }

// search finds the chunk that holds an address, or the place for one that would.
func (h *heap) search(address int) (at int, found bool) {
	return slices.BinarySearchFunc(h.chunks, address, func(c *chunk, address int) int {
		return span{c.start(), c.start() + len(c.Bytes)}.compare(address)
	})
}

// free reports whether a live block started at the address.
func (h *heap) free(address int) bool {
	at, found := h.search(address)
	if !found {
		return false
	}
	c := h.chunks[at]
	offset := address - c.start() - c.first
	index := offset / c.blockSize
	if offset%c.blockSize != 0 || uint(index) >= uint(len(c.live)) || !c.live[index] {
		return false
	}
	if c.live[index] = false; c.blockSize <= largestBlock {
		class := classOf(c.blockSize)
		h.spare[class] = append(h.spare[class], block{c, index})
		return true
	}
	h.chunks = slices.Delete(h.chunks, at, at+1)
	if c.shared {
		c.forget()
		h.process.Shared().Free(c.Region)
	} else {
		unix.Munmap(c.Bytes)
	}
	return true
}
