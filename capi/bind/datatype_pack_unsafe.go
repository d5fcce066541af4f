package bind

import (
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// userBuffer decodes the buffer that is packed or unpacked, and refuses MPI_IN_PLACE.
func userBuffer(base unsafe.Pointer, count int, t *datatype.Type) datatype.Buffer {
	if base == mpi.InPlace {
		refuse(mpierr.Buffer, "MPI_IN_PLACE cannot be packed or unpacked")
	}
	return buffer(base, count, t)
}

func packedBytes(base unsafe.Pointer, size int) []byte {
	switch {
	case size < 0:
		refuse(mpierr.Arg, "the size of the packed buffer is negative (%d)", size)
	case base == mpi.InPlace:
		refuse(mpierr.Buffer, "the packed buffer is MPI_IN_PLACE")
	case base == nil && size > 0:
		refuse(mpierr.Buffer, "the packed buffer is NULL but its size is %d", size)
	}
	return unsafe.Slice((*byte)(base), size)
}

func external(name string) *datatype.Representation {
	if name != datatype.External32.Name() {
		refuse(mpierr.UnsupportedDatarep, "data can be packed only as %q, not as %q", datatype.External32.Name(), name)
	}
	return datatype.External32
}

// transfer is MPI_Pack or MPI_Unpack. Programs call them item by item, so a plain copy is made here.
func transfer(base unsafe.Pointer, count int, t *datatype.Type, packed unsafe.Pointer, room, position int, unpack bool) (int, error) {
	size := count * t.Size()
	plain := datatype.Buffer{Base: base, Count: count, Type: t}.Plain() && base != mpi.InPlace
	if !plain || packed == nil || packed == mpi.InPlace || position|room < 0 || size > room-position || size == 0 {
		return datatype.Native.Transfer(userBuffer(base, count, t), packedBytes(packed, room), position, unpack)
	}
	to, from := unsafe.Add(packed, position), base
	if unpack {
		to, from = from, to
	}
	copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
	return position + size, nil
}
