package shmem

import "unsafe"

// The lengths from which a string move pays for its start.
const (
	fillAbove  = 512
	drainAbove = 4096
)

// Fill is copy for a destination that another core has lately read, such as a frame or a cell.
// Ordinary stores would first fetch each of its lines from that core; a string move overwrites
// whole lines without. Between cores that share no cache, that doubles the bandwidth.
func Fill(dst, src []byte) { move(dst, src, fillAbove) }

// Drain is copy for a source that another core has lately written.
func Drain(dst, src []byte) { move(dst, src, drainAbove) }

func move(dst, src []byte, stringAbove int) {
	to, from := unsafe.SliceData(dst), unsafe.SliceData(src)
	n, ahead := min(len(dst), len(src)), uintptr(unsafe.Pointer(to))-uintptr(unsafe.Pointer(from))
	if n > stringAbove && haveStringMove && ahead >= uintptr(n) { // or it would overwrite what it has yet to read
		stringMove(to, from, n)
	} else {
		copy(dst, src)
	}
}
