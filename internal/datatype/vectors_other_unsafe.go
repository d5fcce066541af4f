//go:build !amd64

package datatype

import "unsafe"

func swapVectors(dst, src []byte, width int) int { return 0 }

func gatherVectors(dst, src unsafe.Pointer, stride, length, count int) int { return 0 }
