package shmem

import (
	"os"

	"golang.org/x/sys/unix"

	"mpigo/internal/mpierr"
)

// A Region is a mapped piece of the arena. It starts out zeroed.
type Region struct {
	Offset int64 // what another rank passes to Map, with the size
	Bytes  []byte
}

// Allocate carves a new region from the arena and maps it.
func (h *Host) Allocate(size int) (Region, error) {
	switch {
	case size < 0 || int64(size) > h.size:
		return Region{}, h.tooSmall(size)
	case size <= smallRegion:
		return h.allocateSmall(size)
	}
	offset, ok := h.reuse(size)
	if !ok {
		offset, ok = h.carve(h.reach(size), os.Getpagesize())
	}
	if !ok {
		return Region{}, h.tooSmall(size)
	}
	return h.Map(offset, size)
}

// carve takes bytes that have never been used. All ranks share the count of used bytes, which only grows, by a
// compare-and-swap; so no two get the same range, and a new one is still zero.
func (h *Host) carve(length, alignment int) (offset int64, ok bool) {
	for used := Word(h.front, 0); ; {
		before := used.Load()
		offset = (int64(len(h.front)) + int64(before) + int64(alignment) - 1) &^ int64(alignment-1)
		if offset > h.size-int64(length) {
			return 0, false
		}
		if used.CompareAndSwap(before, uint64(offset)+uint64(length-len(h.front))) {
			return offset, true
		}
	}
}

// HasRoomToSpare reports whether a region of this size would leave half the arena for those who cannot do without.
func (h *Host) HasRoomToSpare(size int) bool {
	return h.canReuse(size) || int64(Word(h.front, 0).Load())+int64(size) < h.size/2
}

// Map maps a region that some rank allocated.
func (h *Host) Map(offset int64, size int) (Region, error) {
	if size <= smallRegion {
		return h.mapSmall(offset, size)
	}
	return h.mapPages(offset, size)
}

func (h *Host) mapPages(offset int64, size int) (Region, error) {
	if offset < 0 || offset > h.size-int64(wholePages(size)) {
		return Region{}, h.tooSmall(size)
	}
	bytes, err := unix.Mmap(h.fd, offset, wholePages(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return Region{}, mpierr.NoMem.New("mapping %d bytes of shared memory: %w", size, err)
	}
	return Region{offset, bytes[:size]}, nil
}

func (h *Host) tooSmall(size int) error {
	return mpierr.NoMem.New("no room for %d bytes in %d bytes of shared memory; a file size limit (ulimit -f) caps it", size, h.size)
}

// Unmap ends this rank's access to a region.
func (h *Host) Unmap(r Region) {
	if len(r.Bytes) > smallRegion {
		unix.Munmap(r.Bytes[:cap(r.Bytes)])
	}
}

// Free unmaps a region and gives its memory back. No rank may use it any more.
func (h *Host) Free(r Region) {
	if len(r.Bytes) <= smallRegion {
		h.freeSmall(r)
		return
	}
	unix.Fallocate(h.fd, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, r.Offset, int64(cap(r.Bytes)))
	h.Unmap(r)
	h.offerForReuse(r.Offset, len(r.Bytes))
}

// Populate gives the start of a region all its pages now; one by one, each would delay a message. An old kernel refuses, at no harm.
func Populate(memory []byte) { unix.Madvise(memory, unix.MADV_POPULATE_WRITE) }

func wholePages(size int) int {
	page := os.Getpagesize()
	return max(page, (size+page-1)/page*page)
}
