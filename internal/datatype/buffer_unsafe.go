package datatype

import (
	"math"
	"math/bits"
	"unsafe"

	"mpigo/internal/mpierr"
	"mpigo/internal/shmem"
)

// A Buffer is Count items of a Type, the first at Base. With a nil Base (MPI_BOTTOM) the
// type's displacements are addresses. Its packed form is its data bytes in type map order.
type Buffer struct {
	Base  unsafe.Pointer
	Count int
	Type  *Type

	scratch unsafe.Pointer // keeps memory alive that Base is too far away to point into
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
	return Buffer{Base: unsafe.Pointer(unsafe.SliceData(values)), Count: len(values), Type: t}
}

// OfBytes returns b as a buffer of MPI_BYTE.
func OfBytes(b []byte) Buffer {
	return Buffer{Base: unsafe.Pointer(unsafe.SliceData(b)), Count: len(b), Type: Byte}
}

// Scratch returns a new, zeroed buffer for count items of t, whose Base is aligned for any type.
// Keep the Buffer, or one made from it by Items, and not only its Base.
func Scratch(count int, t *Type) Buffer {
	const align = 16
	low, high := t.Span(count)
	// A user's operation may copy whole structs, padding included. And the collector wants every
	// item's address to point into the allocation, unless it is too far off to be in the heap.
	reach := max(count-1, 0) * t.extent
	for _, disp := range [...]int{t.lb, t.ub + reach, 0, reach} {
		if disp > low-scratchSlack && disp < high+scratchSlack {
			low, high = min(low, disp), max(high, disp)
		}
	}
	memory := unsafe.Pointer(unsafe.SliceData(make([]byte, high-low+align)))
	padding := (low - int(uintptr(memory))) & (align - 1)
	return Buffer{unsafe.Add(memory, padding-low), count, t, memory}
}

const scratchSlack = 256 << 20

// No process has memory at an address below this.
const lowestAddress = 4096

// Check returns the error that passing b to a call should raise, if any.
// All other methods require a buffer that passes.
func (b Buffer) Check() error {
	if b.ObviouslyValid() {
		return nil
	}
	return b.checkClosely()
}

// ObviouslyValid reports that b passes Check at a glance, as nearly every buffer does. It is inlined.
func (b Buffer) ObviouslyValid() bool {
	return b.Type != nil && b.Type.usable && b.Base != nil && uint(b.Count|b.Type.size) <= math.MaxInt32
}

// Plain reports that b is valid at a glance, and is one piece of memory that starts at Base. It is inlined.
func (b Buffer) Plain() bool { return b.ObviouslyValid() && b.Type.dense }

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
	if low, _ := b.Type.Span(b.Count); b.Base == nil && b.Size() > 0 && low < lowestAddress {
		return mpierr.Buffer.New("the buffer is NULL but the count is %d", b.Count)
	}
	return nil
}

// Size returns the length of the packed form.
func (b Buffer) Size() int { return b.Count * b.Type.size }

// Items returns count items of b, from the one numbered first.
func (b Buffer) Items(first, count int) Buffer {
	return Buffer{unsafe.Add(b.Base, first*b.Type.extent), count, b.Type, b.scratch}
}

// Contiguous returns the buffer's memory if that is its packed form. It need not start at Base.
func (b Buffer) Contiguous() (packed []byte, ok bool) {
	if b.Count > b.Type.joined {
		return nil, false
	}
	return unsafe.Slice((*byte)(unsafe.Add(b.Base, b.Type.start)), b.Count*b.Type.size), true
}

// Pack fills dst with the packed form from offset on, which must reach that far.
func (b Buffer) Pack(dst []byte, offset int) {
	if packed, ok := b.Contiguous(); ok {
		shmem.CopyToShared(dst, packed[offset:]) // dst is most often a frame or a cell
	} else {
		b.move(dst, offset, false)
	}
}

// Unpack stores src as the part of the packed form that starts at offset.
func (b Buffer) Unpack(src []byte, offset int) {
	if packed, ok := b.Contiguous(); ok {
		shmem.CopyFromShared(packed[offset:], src)
	} else {
		b.move(src, offset, true)
	}
}

// UnpackAndDirty stores src as the part of the packed form that starts at offset, and may overwrite src, which nobody
// must read again. That speeds up the next write to a frame or a cell.
func (b Buffer) UnpackAndDirty(src []byte, offset int) {
	if packed, ok := b.Contiguous(); ok {
		shmem.CopyAndDirty(packed[offset:], src)
	} else {
		b.move(src, offset, true)
		shmem.DirtyLines(src)
	}
}

// Copy moves as much of src as fits into dst, as a send and a receive would.
func Copy(dst, src Buffer) {
	n := min(dst.Size(), src.Size())
	if packed, ok := src.Contiguous(); ok {
		dst.Unpack(packed[:n], 0)
	} else if packed, ok := dst.Contiguous(); ok {
		src.move(packed[:n], 0, false)
	} else {
		copyStaged(dst, src, n)
	}
}

// stageSize is small enough to leave room in the first-level cache for the data on both sides.
const stageSize = 4096

func copyStaged(dst, src Buffer, n int) {
	var stage [stageSize]byte
	for offset := 0; offset < n; offset += stageSize {
		part := stage[:min(stageSize, n-offset)]
		src.move(part, offset, false)
		dst.move(part, offset, true)
	}
}
