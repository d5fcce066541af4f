package trace

import (
	"sync/atomic"
	"unsafe"
)

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*wordSize)
}

// wordsOf views memory that is aligned to a word, as a mapping or a large allocation is.
func wordsOf(b []byte) []uint64 {
	if len(b) < wordSize {
		return nil
	}
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/wordSize)
}

func atomicWord(w *uint64) *atomic.Uint64 { return (*atomic.Uint64)(unsafe.Pointer(w)) }
