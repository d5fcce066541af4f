package mpi

import (
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// BufferOf returns a slice as a buffer, for the methods that take one. It fails if TypeOf does.
// The slice's memory is on the heap, where it does not move, and the buffer keeps it alive.
func BufferOf[T any](values []T) (datatype.Buffer, error) {
	t, err := TypeOf[T]()
	return datatype.Buffer{Base: onHeap(values), Count: len(values), Type: t}, err
}

var escape struct {
	never bool
	to    unsafe.Pointer
}

// onHeap returns the address of a slice, and has the compiler keep what it points to off the
// stack. A stack may move while another rank copies from that address.
func onHeap[T any](values []T) unsafe.Pointer {
	base := unsafe.Pointer(unsafe.SliceData(values))
	if escape.never {
		escape.to = base
	}
	return base
}

// overlap reports whether two slices have memory in common.
func overlap[T any](a, b []T) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	start, other, size := uintptr(unsafe.Pointer(&a[0])), uintptr(unsafe.Pointer(&b[0])), unsafe.Sizeof(a[0])
	return start < other+uintptr(len(b))*size && other < start+uintptr(len(a))*size
}

// NewOp returns a reduction operation on values of type T. The function must be associative and
// must not call MPI. Unless it commutes, a comes from lower ranks than b.
func NewOp[T any](combine func(a, b T) T, commutes bool) (*reduce.Op, error) {
	t, err := TypeOf[T]()
	if err != nil {
		return nil, err
	}
	return reduce.NewOn(t, func(in, inout datatype.Buffer) {
		results := unsafe.Slice((*T)(inout.Base), inout.Count)
		for i, a := range unsafe.Slice((*T)(in.Base), in.Count) {
			results[i] = combine(a, results[i])
		}
	}, commutes), nil
}
