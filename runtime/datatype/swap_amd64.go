package datatype

import "golang.org/x/sys/cpu"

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
