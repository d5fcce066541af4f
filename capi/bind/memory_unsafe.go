package bind

import (
	"math"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// at views the caller's memory as a T.
func at[T any](address word) *T { return (*T)(unsafe.Add(nil, address)) }

// address decodes a buffer's address.
func (l *Library) address(w word) unsafe.Pointer {
	if w == l.inPlace {
		return mpi.InPlace
	}
	return unsafe.Add(nil, w)
}

// buffer lets an empty buffer go without a type, as other MPIs do.
func buffer(base unsafe.Pointer, count int, t *datatype.Type) datatype.Buffer {
	if t == nil && count == 0 {
		t = datatype.Byte
	}
	return datatype.Buffer{Base: base, Count: count, Type: t}
}

// nonNull refuses the call if a pointer is NULL.
func nonNull(address word, name string) word {
	if address == 0 {
		refuseNull(name)
	}
	return address
}

//go:noinline
func refuseNull(name string) { refuse(mpierr.Arg, "the pointer %s is NULL", name) }

func load(address word, width int) word {
	if width == 4 {
		return word(*at[uint32](address))
	}
	return *at[word](address)
}

func store(address word, width int, value word) {
	if width == 4 {
		*at[uint32](address) = uint32(value)
	} else {
		*at[word](address) = value
	}
}

// narrow encodes a number for an int; one that does not fit becomes MPI_UNDEFINED.
func narrow(n int) word {
	if n > math.MaxInt32 || n < math.MinInt32 {
		n = mpi.Undefined
	}
	return word(n)
}

func truth(b bool) word {
	if b {
		return 1
	}
	return 0
}

// checkArray refuses the call unless address can be an array of this length, which it returns.
func checkArray(address word, name string, length int) int {
	if length < 0 || address == 0 {
		checkArrayClosely(address, name, length)
	}
	return length
}

//go:noinline
func checkArrayClosely(address word, name string, length int) {
	if length < 0 {
		refuse(mpierr.Count, "the length of %s is negative (%d)", name, length)
	}
	if length > 0 {
		nonNull(address, name)
	}
}

// checkInput refuses the call unless address can be an array of this length to read, and returns the length.
// It reads the last item, so that an absurd length faults before memory is allocated for it.
func checkInput(address word, name string, length, width int) int {
	if checkArray(address, name, length) > 0 {
		_ = *at[byte](address + word((length-1)*width))
	}
	return length
}

// shortArray is the length up to which a decoder has room on its stack.
const shortArray = 8

// resize returns a slice of this length, in room if that is long enough.
func resize[T any](room []T, length int) []T {
	if length <= len(room) {
		return room[:length:length]
	}
	return make([]T, length)
}

// storeArray stores as many of the values as there is room for.
func storeArray[T any](address word, room, width int, values []T, encode func(T) word) {
	for i, v := range values[:min(room, len(values))] {
		store(address+word(i*width), width, encode(v))
	}
}

func loadString(address word) string {
	length := 0
	for *at[byte](address + word(length)) != 0 {
		length++
	}
	return string(unsafe.Slice(at[byte](address), length))
}

// storeString stores as much of s as fits room bytes with its NUL, and returns that length.
func storeString(address word, room int, s string) int {
	if room <= 0 {
		return 0
	}
	s = s[:min(len(s), room-1)]
	copy(unsafe.Slice(at[byte](address), len(s)+1), s+"\x00")
	return len(s)
}

// wordOf returns the address of Go memory for a callback. The memory must be on the heap.
func wordOf[T any](p *T) word { return word(unsafe.Pointer(p)) }

// sliceAt views the caller's memory as so many of T.
func sliceAt[T any](address word, length int) []T { return unsafe.Slice(at[T](address), length) }
