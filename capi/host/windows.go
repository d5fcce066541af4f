package host

// #include "windows.h"
// static struct mpigo_windows *windows(void) { return &mpigo_windows; }
import "C"

import (
	"sync/atomic"
	"unsafe"

	"mpigo/internal/shmem"
)

// Go writes the cache of targets inside the gate, and C reads it with no lock. An entry's stamp is 0 while it is
// written, and then a number that none has had; so a reader that sees one stamp before and after has read one entry.
var (
	windows   = C.windows()
	lastStamp uint64
	served    int // calls that C could have served, since the last ForgetTargets
)

// A Target is one rank's part of a window that C may copy to and from, or with no Datatype, flush.
type Target struct {
	Window, Datatype uintptr
	Rank, ItemSize   int
	Base             uintptr
	Size, Unit       int
}

// LongestCopy is the most bytes that C copies.
const LongestCopy = C.MPIGO_LONGEST_COPY

// TargetsRecur counts a call that C could have served, and reports whether its epoch has had enough to expect more.
// In an epoch of one lock, one put and one unlock, an entry would only cost.
func TargetsRecur() bool {
	served++
	return served > 2
}

// RememberTarget lets C serve a target until ForgetTargets.
func RememberTarget(t *Target) {
	hash := (uint32(t.Window)*31 + uint32(t.Datatype)) * 0x9e3779b1
	entry := &windows.targets[(hash>>(32-C.MPIGO_TARGET_BITS)+uint32(t.Rank))%uint32(len(windows.targets))]
	stamp := (*atomic.Uint64)(unsafe.Pointer(&entry.stamp))
	stamp.Swap(0) // which also keeps the stores below from showing first
	entry.window, entry.datatype, entry.rank = C.word(t.Window), C.word(t.Datatype), C.int(t.Rank)
	entry.base, entry.size, entry.unit = C.word(t.Base), C.word(t.Size), C.word(t.Unit)
	entry.item_size = C.uint32_t(t.ItemSize)
	lastStamp++
	shmem.Publish(stamp, lastStamp)
}

// ForgetTargets sends the next call on every window to Go.
func ForgetTargets() {
	served = 0
	shmem.Publish((*atomic.Uint64)(unsafe.Pointer(&windows.forgotten)), lastStamp)
}
