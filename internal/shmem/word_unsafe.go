package shmem

import (
	"sync/atomic"
	"unsafe"
)

// At returns the T at an offset in shared memory. T holds no pointers, and offset is aligned for it.
func At[T any](memory []byte, offset int) *T {
	var zero T
	_ = memory[offset : offset+int(unsafe.Sizeof(zero)) : len(memory)] // checks the bounds without a read
	return (*T)(unsafe.Pointer(&memory[offset]))
}

// Word returns the 64-bit word at an offset that is a multiple of 8.
func Word(memory []byte, offset int) *atomic.Uint64 {
	return (*atomic.Uint64)(unsafe.Pointer((*[8]byte)(memory[offset:])))
}

// Publish stores a word so that whoever loads it also sees all earlier stores. Unlike
// word.Store it is no full fence, which on amd64 would stall until the line is owned.
func Publish(word *atomic.Uint64, value uint64) {
	if storesKeepOrder {
		*(*uint64)(unsafe.Pointer(word)) = value
	} else {
		word.Store(value)
	}
}
