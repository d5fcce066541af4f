package bind

import (
	"slices"
	"sync"

	"mpigo/capi/abi"
	"mpigo/internal/mpierr"
)

// A user's handle is 32 bits: 5 of kind, 5 of generation, 22 of index. The kinds start above
// every ABI's predefined values, so the same number serves C and Fortran under all three.
type handleKind word

const (
	commKind handleKind = 18 + iota
	groupKind
	datatypeKind
	opKind
	requestKind
	messageKind
	infoKind
	errhandlerKind
	sessionKind
	winKind
	fileKind
	keyvalKind
	toolKind
	handleKinds
)

const (
	indexBits      = 22
	kindShift      = 27
	indexMask      = 1<<indexBits - 1
	generationMask = (1<<kindShift - 1) &^ indexMask
)

// A table maps the handles of one type to objects and back. An object has one handle, which
// stays valid until it has been released as often as it was handed out.
//
// With no mu, only the thread that is inside the gate may use it. With one, mu guards slots, free and handles;
// fixed is read without it, so an entry there must be written before its handle is used.
type table[T any] struct {
	kind  handleKind
	mask  word
	width int
	null  word
	slots []slot[T]
	free  []uint32
	fixed [256]fixedHandle[T] // open addressing; at most half full

	// handles is nil for objects that are handed out only once, which then cost no entry.
	handles *handleIndex[T]
	// constant is the one exception: an object that is handed out again and again, and never freed.
	constant fixedHandle[T]
	// changed, if set, is told of each handle that becomes valid and, with nil, of each that stops being so.
	changed func(handle word, object *T)
	// mu is set for tables that any thread may use at any time.
	mu *sync.Mutex

	class   mpierr.Class
	noun    string
	library *Library
	typ     *abi.HandleType
}

type slot[T any] struct {
	object *T // nil if the slot is free
	handle uint32
	refs   int32
}

type fixedHandle[T any] struct {
	handle word
	object *T
}

// open prepares a table. typ is nil for handles that are plain words with no predefined values but 0.
func (t *table[T]) open(l *Library, kind handleKind, typ *abi.HandleType, class mpierr.Class, noun string) {
	*t = table[T]{kind: kind, width: 8, handles: newHandleIndex[T](), class: class, noun: noun, library: l, typ: typ}
	if typ != nil {
		t.width, t.null = l.abi.HandleSize(typ), l.predefined(typ.Handles[0])
	}
	t.mask = ^word(0) >> (64 - 8*t.width)
	l.owners[kind] = t
}

// define gives a predefined handle its object; nil makes the handle invalid.
func (t *table[T]) define(name string, object *T) {
	i := slices.IndexFunc(t.typ.Handles, func(h abi.Handle) bool { return h.Name == name })
	if handle := t.library.predefined(t.typ.Handles[i]); handle != noWord {
		t.fix(handle, object)
	}
}

func (t *table[T]) fix(handle word, object *T) {
	entry := t.fixedSlot(handle)
	if t.handles != nil {
		t.handles.delete(entry.object)
	}
	*entry = fixedHandle[T]{handle, object}
	if object != nil && t.handles != nil {
		t.handles.set(object, handle)
	}
	t.announce(handle, object)
}

func (t *table[T]) announce(handle word, object *T) {
	if t.changed != nil {
		t.changed(handle, object)
	}
}

// firstProbe is such that the standard ABI's handles never collide. capi/symbols/native.h has it too.
func firstProbe(handle word) uint8 { return uint8(handle) + uint8(uint32(handle>>8)*0x9e3779b1>>24) }

// findPredefined returns the object of most predefined handles, and otherwise nil. It is inlined.
func (t *table[T]) findPredefined(handle word) *T {
	handle &= t.mask
	if entry := &t.fixed[firstProbe(handle)]; entry.handle == handle {
		return entry.object
	}
	return nil
}

func (t *table[T]) fixedSlot(handle word) *fixedHandle[T] {
	i := firstProbe(handle)
	for t.fixed[i].handle != handle && t.fixed[i].handle != 0 {
		i++
	}
	return &t.fixed[i]
}

// find returns a handle's object, or nil for a null, stale or foreign one.
func (t *table[T]) find(handle word) *T {
	handle &= t.mask
	switch {
	case handleKind(handle>>kindShift) != t.kind:
		return t.fixedSlot(handle).object
	case t.mu == nil:
		return t.own(handle)
	}
	return t.ownLocked(handle)
}

// own returns the object of a handle that this table issued, or nil. It takes no lock.
func (t *table[T]) own(handle word) *T {
	if i := int(handle & indexMask); i < len(t.slots) && word(t.slots[i].handle) == handle {
		return t.slots[i].object
	}
	return nil
}

func (t *table[T]) ownLocked(handle word) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.own(handle)
}

// object returns a handle's object, and refuses the call if it has none.
func (t *table[T]) object(handle word) *T {
	if t.mu == nil { // a slot's handle has the table's kind in it, so no other handle matches
		if object := t.own(handle & t.mask); object != nil {
			return object
		}
	}
	object := t.find(handle)
	if object == nil {
		t.refuse(handle & t.mask)
	}
	return object
}

// optional returns nil for the null handle, and refuses the call for any other that has no object.
func (t *table[T]) optional(handle word) *T {
	if handle&t.mask == t.null {
		return nil
	}
	return t.object(handle)
}

func (t *table[T]) refuse(handle word) {
	if t.typ != nil {
		for _, h := range t.typ.Handles {
			if t.library.predefined(h) == handle {
				refuse(t.class, "%s is not a valid %s here", h.Name, t.noun)
			}
		}
	}
	if handleKind(handle>>kindShift) == t.kind && int(handle&indexMask) < len(t.slots) {
		refuse(t.class, "the %s (%#x) has been freed", t.noun, handle)
	}
	refuse(t.class, "%#x is not the handle of any %s", handle, t.noun)
}

// handle hands out an object's handle; nil has the null handle.
func (t *table[T]) handle(object *T) word {
	if object == nil {
		return t.null
	}
	if object == t.constant.object {
		return t.constant.handle
	}
	if t.handles == nil {
		return t.add(object)
	}
	return t.share(object)
}

func (t *table[T]) share(object *T) word {
	t.lock()
	defer t.unlock()
	handle, known := t.handles.find(object)
	if !known {
		handle = t.add(object)
		t.handles.set(object, handle)
		t.announce(handle, object)
	} else if !t.isFixed(handle) {
		t.slots[handle&indexMask].refs++
	}
	return handle
}

func (t *table[T]) add(object *T) word {
	if len(t.free) == 0 {
		t.grow()
	}
	s := &t.slots[t.free[len(t.free)-1]]
	t.free = t.free[:len(t.free)-1]
	s.object, s.refs = object, 1
	return word(s.handle)
}

func (t *table[T]) grow() {
	index := uint32(len(t.slots))
	if index > indexMask {
		refuse(mpierr.NoMem, "%d handles of one kind (%s) are live, which is the limit; free those no longer needed", index, t.noun)
	}
	t.slots = append(t.slots, slot[T]{handle: uint32(t.kind)<<kindShift | index})
	t.free = append(t.free, index)
}

// isFixed reports whether a valid handle is a predefined one.
func (t *table[T]) isFixed(handle word) bool { return handleKind(handle&t.mask>>kindShift) != t.kind }

// last reports whether releasing a valid handle would make it invalid.
func (t *table[T]) last(handle word) bool {
	t.lock()
	defer t.unlock()
	return !t.isFixed(handle) && t.slots[handle&indexMask].refs == 1
}

// release gives up one use of a valid handle, and returns the null handle.
func (t *table[T]) release(handle word) word {
	if t.isFixed(handle) {
		return t.null
	}
	t.lock()
	s := &t.slots[handle&indexMask]
	s.refs--
	if s.refs == 0 {
		if t.handles != nil {
			t.handles.delete(s.object)
			t.announce(word(s.handle), nil)
		}
		t.vacate(handle)
	}
	t.unlock()
	return t.null
}

// vacate frees a handle's slot, under a new generation.
func (t *table[T]) vacate(handle word) {
	s := &t.slots[handle&indexMask]
	s.object, s.handle = nil, s.handle&^generationMask|(s.handle+1<<indexBits)&generationMask
	t.free = append(t.free, uint32(handle&indexMask))
}

// lend gives a callback a handle to an object, even one that the user has freed.
func (t *table[T]) lend(object *T, callback func(handle word)) {
	handle := t.handle(object)
	defer t.release(handle)
	callback(handle)
}

func (t *table[T]) lock() {
	if t.mu != nil {
		t.mu.Lock()
	}
}

func (t *table[T]) unlock() {
	if t.mu != nil {
		t.mu.Unlock()
	}
}
