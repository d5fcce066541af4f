//go:build !amd64

package datatype

func swapVectors(dst, src []byte, width int) int { return 0 }
