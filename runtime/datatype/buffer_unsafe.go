package datatype

import (
	"math"
	"math/bits"
	"unsafe"

	"mpigo/runtime/mpierr"
)

// A Buffer is Count items of a Type, the first at Base. With a nil Base (MPI_BOTTOM) the
// type's displacements are addresses. Its packed form is its data bytes in type map order.
type Buffer struct {
	Base  unsafe.Pointer
	Count int
	Type  *Type
}

// A Number is a Go type that has a predefined MPI type.
type Number interface {
	int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Of returns the buffer that a slice is.
func Of[T Number](values []T) Buffer {
	var t *Type
	switch any(values).(type) {
	case []int8:
		t = Int8
	case []int16:
		t = Int16
	case []int32:
		t = Int32
	case []int64, []int:
		t = Int64
	case []uint8:
		t = Uint8
	case []uint16:
		t = Uint16
	case []uint32:
		t = Uint32
	case []uint64:
		t = Uint64
	case []float32:
		t = Float
	case []float64:
		t = Double
	}
	return Buffer{unsafe.Pointer(unsafe.SliceData(values)), len(values), t}
}

// OfBytes returns b as a buffer of MPI_BYTE.
func OfBytes(b []byte) Buffer { return Buffer{unsafe.Pointer(unsafe.SliceData(b)), len(b), Byte} }

// Scratch returns a new buffer with room for count items of t.
func Scratch(count int, t *Type) Buffer {
	return Buffer{unsafe.Pointer(unsafe.SliceData(make([]byte, count*t.extent))), count, t}
}

// Check returns the error that passing b to a call should raise, if any.
// All other methods require a buffer that passes.
func (b Buffer) Check() error {
	if t := b.Type; t != nil && t.usable && b.Base != nil && uint(b.Count|t.size) <= math.MaxInt32 {
		return nil
	}
	return b.checkClosely()
}

func (b Buffer) checkClosely() error {
	switch {
	case b.Count < 0:
		return mpierr.Count.New("count %d is negative", b.Count)
	case b.Type == nil:
		return mpierr.Type.New("the datatype is null, freed or not a datatype")
	case !b.Type.usable:
		return mpierr.Type.New("the datatype is not committed; call MPI_Type_commit first")
	}
	if high, size := bits.Mul64(uint64(b.Count), uint64(b.Type.size)); high != 0 || size > math.MaxInt {
		return mpierr.Count.New("%d items of %d bytes are more than memory can hold", b.Count, b.Type.size)
	}
	if b.Base == nil && b.Size() > 0 && b.Type.dense {
		return mpierr.Buffer.New("the buffer is NULL but the count is %d", b.Count)
	}
	return nil
}

// Size returns the length of the packed form.
func (b Buffer) Size() int { return b.Count * b.Type.size }

// Items returns count items of b, from the one numbered first.
func (b Buffer) Items(first, count int) Buffer {
	return Buffer{unsafe.Add(b.Base, first*b.Type.extent), count, b.Type}
}

// Contiguous returns the buffer's memory if that is its packed form.
func (b Buffer) Contiguous() (packed []byte, ok bool) {
	if !b.Type.dense {
		return nil, false
	}
	return unsafe.Slice((*byte)(b.Base), b.Size()), true
}

// Pack fills dst with the packed form from offset on, which must reach that far.
func (b Buffer) Pack(dst []byte, offset int) {
	packed, _ := b.Contiguous()
	copy(dst, packed[offset:])
}

// Unpack stores src as the part of the packed form that starts at offset.
func (b Buffer) Unpack(src []byte, offset int) {
	packed, _ := b.Contiguous()
	copy(packed[offset:], src)
}

// Copy moves as much of src as fits into dst, as a send and a receive would.
func Copy(dst, src Buffer) {
	packed, _ := src.Contiguous()
	dst.Unpack(packed[:min(len(packed), dst.Size())], 0)
}
