package coll

import (
	"unsafe"

	"mpigo/internal/datatype"
)

// displaced returns the buffer that starts this many bytes from b's base.
func displaced(b datatype.Buffer, bytes, count int, t *datatype.Type) datatype.Buffer {
	return b.At(unsafe.Add(b.Base, bytes), count, t)
}

// itemsAt views memory, which is large enough, as count items of t.
func itemsAt(memory []byte, count int, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: unsafe.Pointer(unsafe.SliceData(memory)), Count: count, Type: t}
}

const pageSize = int(unsafe.Sizeof(page{}))
