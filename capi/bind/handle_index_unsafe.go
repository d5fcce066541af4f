package bind

import "unsafe"

// A handleIndex finds an object's handle by its address, which Go never changes. It is a hash table
// with linear probing, at most half full. A map's insertion and deletion would be most of what a short-lived object costs.
type handleIndex[T any] struct {
	entries []fixedHandle[T] // the length is a power of two; a free entry has no object
	used    int
}

func newHandleIndex[T any]() *handleIndex[T] {
	return &handleIndex[T]{entries: make([]fixedHandle[T], 16)}
}

func (x *handleIndex[T]) home(object *T) int {
	return int(uint64(uintptr(unsafe.Pointer(object)))*0x9e3779b97f4a7c15>>32) & (len(x.entries) - 1)
}

// position returns where an object is, or would be put.
func (x *handleIndex[T]) position(object *T) int {
	i := x.home(object)
	for x.entries[i].object != object && x.entries[i].object != nil {
		i = (i + 1) & (len(x.entries) - 1)
	}
	return i
}

func (x *handleIndex[T]) find(object *T) (handle word, known bool) {
	entry := &x.entries[x.position(object)]
	return entry.handle, entry.object != nil
}

func (x *handleIndex[T]) set(object *T, handle word) {
	entry := &x.entries[x.position(object)]
	if entry.object == nil {
		x.used++
	}
	*entry = fixedHandle[T]{handle, object}
	if 2*x.used > len(x.entries) {
		x.grow()
	}
}

func (x *handleIndex[T]) grow() {
	old := x.entries
	x.entries = make([]fixedHandle[T], 2*len(old))
	for _, entry := range old {
		if entry.object != nil {
			x.entries[x.position(entry.object)] = entry
		}
	}
}

// delete moves later entries back, so that no search ends at the gap before it has seen them.
func (x *handleIndex[T]) delete(object *T) {
	gap, mask := x.position(object), len(x.entries)-1
	if x.entries[gap].object == nil {
		return
	}
	for i := (gap + 1) & mask; x.entries[i].object != nil; i = (i + 1) & mask {
		if (i-x.home(x.entries[i].object))&mask >= (i-gap)&mask {
			x.entries[gap] = x.entries[i]
			gap = i
		}
	}
	x.entries[gap] = fixedHandle[T]{}
	x.used--
}
