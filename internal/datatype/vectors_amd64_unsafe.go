//go:build amd64

package datatype

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// gatherVectors packs as many strided pieces as fill whole cache lines, short of the last piece,
// and returns how many that is. The destination is usually a line that another core has just read,
// and with wider stores more such lines are on their way at once. It needs more than gatherLeast pieces.
func gatherVectors(dst, src unsafe.Pointer, stride, length, count int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	switch length {
	case 8:
		gather8AVX2(dst, src, stride, (count-1)/8)
		return (count - 1) &^ 7
	case 4:
		gather4AVX2(dst, src, stride, (count-1)/16)
		return (count - 1) &^ 15
	}
	return 0
}

//go:noescape
func gather8AVX2(dst, src unsafe.Pointer, stride, lines int)

//go:noescape
func gather4AVX2(dst, src unsafe.Pointer, stride, lines int)

// swapVectors does as much of swapBytes as fills whole vectors, and returns how much that is.
func swapVectors(dst, src []byte, width int) int {
	n := len(src) &^ 63
	if n == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	swapAVX2(&dst[0], &src[0], n, width-1)
	return n
}

// swapAVX2 moves byte i to i^flip. n is a positive multiple of 64.
//
//go:noescape
func swapAVX2(dst, src *byte, n, flip int)
