package rma

import "unsafe"

func address(p unsafe.Pointer) int { return int(uintptr(p)) }

// displace returns base plus offset. With a nil base, as in a dynamic window, the offset is an
// address; the attachment keeps Go memory there alive, which the pointer checker cannot know.
//
//go:nocheckptr
func displace(base unsafe.Pointer, offset int) unsafe.Pointer { return unsafe.Add(base, offset) }

// bytesOf returns the memory of a value that holds no pointers.
func bytesOf[T any](v *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)) }

func bytesOfSlice[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}

// cut splits a message into the T at its front and the rest; ok is false if it is too short.
func cut[T any](message []byte) (front T, rest []byte, ok bool) {
	n := copy(bytesOf(&front), message)
	return front, message[n:], n == int(unsafe.Sizeof(front))
}

func move(dst, src unsafe.Pointer, size int) {
	copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
}
