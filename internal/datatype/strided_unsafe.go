package datatype

import "unsafe"

// A unit is what one load and one store move.
type unit interface {
	uint8 | uint16 | uint32 | uint64 | [16]byte
}

const gatherLeast = 16

// copyStrided copies count pieces of length bytes. Both are positive.
func copyStrided(dst, src unsafe.Pointer, dstStride, srcStride, length, count int) {
	if count > gatherLeast && dstStride == length {
		done := gatherVectors(dst, src, srcStride, length, count)
		dst, src, count = unsafe.Add(dst, done*length), unsafe.Add(src, done*srcStride), count-done
	}
	switch {
	case length == 8:
		copyUnits[uint64](dst, src, dstStride, srcStride, count)
	case length == 4:
		copyUnits[uint32](dst, src, dstStride, srcStride, count)
	case length > 32:
		for i := range count {
			copy(unsafe.Slice((*byte)(unsafe.Add(dst, i*dstStride)), length), unsafe.Slice((*byte)(unsafe.Add(src, i*srcStride)), length))
		}
	case length > 16:
		copyEnds[[16]byte](dst, src, dstStride, srcStride, length-16, count)
	case length == 16:
		copyUnits[[16]byte](dst, src, dstStride, srcStride, count)
	case length > 8:
		copyEnds[uint64](dst, src, dstStride, srcStride, length-8, count)
	case length > 4:
		copyEnds[uint32](dst, src, dstStride, srcStride, length-4, count)
	case length == 3:
		copyEnds[uint16](dst, src, dstStride, srcStride, 1, count)
	case length == 2:
		copyUnits[uint16](dst, src, dstStride, srcStride, count)
	default:
		copyUnits[uint8](dst, src, dstStride, srcStride, count)
	}
}

// copyUnits never steps a pointer past the last piece.
func copyUnits[T unit](dst, src unsafe.Pointer, dstStride, srcStride, count int) {
	for dst3, src3 := 3*dstStride, 3*srcStride; count > 4; count -= 4 {
		*(*T)(dst) = *(*T)(src)
		*(*T)(unsafe.Add(dst, dstStride)) = *(*T)(unsafe.Add(src, srcStride))
		*(*T)(unsafe.Add(dst, 2*dstStride)) = *(*T)(unsafe.Add(src, 2*srcStride))
		*(*T)(unsafe.Add(dst, dst3)) = *(*T)(unsafe.Add(src, src3))
		dst, src = unsafe.Add(dst, 4*dstStride), unsafe.Add(src, 4*srcStride)
	}
	for d, s := 0, 0; count > 0; d, s, count = d+dstStride, s+srcStride, count-1 {
		*(*T)(unsafe.Add(dst, d)) = *(*T)(unsafe.Add(src, s))
	}
}

// copyEnds copies each piece as two units, which may overlap: one at its start and one at tail.
func copyEnds[T unit](dst, src unsafe.Pointer, dstStride, srcStride, tail, count int) {
	dstTail, srcTail := unsafe.Add(dst, tail), unsafe.Add(src, tail)
	for d, s := 0, 0; count > 0; d, s, count = d+dstStride, s+srcStride, count-1 {
		*(*T)(unsafe.Add(dst, d)) = *(*T)(unsafe.Add(src, s))
		*(*T)(unsafe.Add(dstTail, d)) = *(*T)(unsafe.Add(srcTail, s))
	}
}
