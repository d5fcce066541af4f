package shmem

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// An arena never runs out of offsets, unless a file size limit has cut it short. Then regions come in classes
// of size, and each class has a stack of freed ones, which all ranks share. Its head is a word in the arena's front:
// a count of changes, which keeps a stale swap from succeeding, above the first region's number. A freed region starts with the next's.
const (
	freeListsAt = 64
	numberBits  = 48 // a region's number is its offset in units
)

// SizeClass rounds a size of 4 or more up to the next of four steps in each power of two, and numbers the steps.
func SizeClass(size int) (class, rounded int) {
	shift := bits.Len(uint(size-1)) - 3
	steps := (size-1)>>shift + 1
	return 4*shift + steps - 5, steps << shift
}

func (h *Host) isShort() bool { return h.size < largestArena }

// reach returns how much of the arena a region takes.
func (h *Host) reach(size int) int {
	if h.isShort() {
		_, size = SizeClass(size)
	}
	return wholePages(size)
}

func (h *Host) freeList(size int) *atomic.Uint64 {
	class, _ := SizeClass(size)
	return Word(h.front, freeListsAt+8*class)
}

func numberIn(head uint64) uint64 { return head & (1<<numberBits - 1) }

func changed(head, number uint64) uint64 { return head - numberIn(head) + 1<<numberBits + number }

func (h *Host) canReuse(size int) bool {
	return h.isShort() && size > smallRegion && int64(size) <= h.size && numberIn(h.freeList(size).Load()) != 0
}

func (h *Host) reuse(size int) (offset int64, ok bool) {
	for h.canReuse(size) {
		var next [8]byte
		head := h.freeList(size).Load()
		offset = int64(numberIn(head)) * smallUnit
		if _, err := unix.Pread(h.fd, next[:], offset); err != nil {
			break
		}
		if offset != 0 && h.freeList(size).CompareAndSwap(head, changed(head, numberIn(binary.NativeEndian.Uint64(next[:])))) {
			_, err := unix.Pwrite(h.fd, make([]byte, len(next)), offset)
			return offset, err == nil
		}
	}
	return 0, false
}

func (h *Host) offerForReuse(offset int64, size int) {
	for h.isShort() {
		head := h.freeList(size).Load()
		_, err := unix.Pwrite(h.fd, binary.NativeEndian.AppendUint64(nil, numberIn(head)), offset)
		if err != nil || h.freeList(size).CompareAndSwap(head, changed(head, uint64(offset/smallUnit))) {
			return
		}
	}
}
