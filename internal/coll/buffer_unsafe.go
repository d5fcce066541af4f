package coll

import (
	"unsafe"

	"mpigo/internal/datatype"
)

// displaced returns the buffer that starts this many bytes from base.
func displaced(base unsafe.Pointer, bytes, count int, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: unsafe.Add(base, bytes), Count: count, Type: t}
}

// itemsAt views memory, which is large enough, as count items of t.
func itemsAt(memory []byte, count int, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: unsafe.Pointer(unsafe.SliceData(memory)), Count: count, Type: t}
}

const pageSize = int(unsafe.Sizeof(page{}))
