package shmem

import "unsafe"

// The lengths from which a string move pays for its start.
const (
	fillAbove  = 512
	drainAbove = 4096
)

// CopyToShared copies to a destination that another core has lately read, such as a frame or a cell.
// Ordinary stores would first fetch each of its lines from that core; a string move overwrites
// whole lines without. Between cores that share no cache, that doubles the bandwidth.
// On Skylake, ordinary stores are up to a fifth faster still if their lines are asked for ahead.
func CopyToShared(dst, src []byte) {
	to, from, n := unsafe.SliceData(dst), unsafe.SliceData(src), min(len(dst), len(src))
	if prefetchesForWrite && n > fillAbove && gap(to, from) >= uintptr(n) && gap(from, to) >= uintptr(n) {
		prefetchingMove(to, from, n)
	} else {
		move(dst, src, fillAbove)
	}
}

// CopyFromShared copies from a source that another core has lately written.
func CopyFromShared(dst, src []byte) { move(dst, src, drainAbove) }

// DirtyLines may overwrite a byte in each cache line of what this core has read and nobody will read again.
// On AMD's Zen 3 and 4, the next writer takes
// two to four times as long to get a line back from a core that has only read it as from one that has also written to it.
func DirtyLines(read []byte) {
	if !dirtiesAfterRead || len(read) == 0 {
		return
	}
	for i := 0; i < len(read); i += LineSize {
		read[i] = 0
	}
	read[len(read)-1] = 0
}

// CopyAndDirty copies bytes that nobody will read again, and in the same pass may overwrite one in each cache line of src,
// for the reason that DirtyLines gives. The two must not overlap.
func CopyAndDirty(dst, src []byte) {
	if n := min(len(dst), len(src)); dirtiesAfterRead && n >= LineSize {
		dirtyingMove(unsafe.SliceData(dst), unsafe.SliceData(src), n)
	} else {
		CopyFromShared(dst, src)
	}
}

func move(dst, src []byte, stringAbove int) {
	to, from, n := unsafe.SliceData(dst), unsafe.SliceData(src), min(len(dst), len(src))
	if n > stringAbove && haveStringMove && gap(from, to) >= uintptr(n) { // or it would overwrite what it has yet to read
		stringMove(to, from, n)
	} else {
		copy(dst, src)
	}
}

// gap returns how far b lies after a, which is very far if it lies before.
func gap(a, b *byte) uintptr { return uintptr(unsafe.Pointer(b)) - uintptr(unsafe.Pointer(a)) }
