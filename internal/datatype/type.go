// Package datatype describes where data lies in memory, and packs and unpacks it.
//
// A type keeps three views of itself, each no larger than the calls that made it: its recipe
// (the constructor and its arguments), its layout (nested strided loops over bytes) and its
// signature (the sequence of basic types). The type map is never spelled out.
package datatype

import "sync/atomic"

// A Kind says what sort of value a basic type holds. With its size, it fixes the arithmetic.
type Kind uint8

// The kinds. A derived type has kind Derived.
const (
	Derived     Kind = iota
	Opaque           // MPI_BYTE and MPI_PACKED
	Character        // text, on which the standard defines no arithmetic
	Signed           // two's complement
	Unsigned         // modulo a power of two
	Logical          // zero is false
	Real             // IEEE binary16, 32, 64 or 128
	Complex          // two Reals
	LongReal         // C's long double
	LongComplex      // two LongReals
	Pair             // a value and an index; see Type.Pair
	BrainReal        // bfloat16: the upper half of an IEEE binary32
)

// A Type is an MPI datatype. Apart from being committed, it never changes.
type Type struct {
	shape
	usable  bool        // committed
	isPart  atomic.Bool // of another type
	kind    Kind
	number  uint16 // of a predefined type
	element *Type
	signature
	recipe
	name     string               // the C name of a predefined type
	external atomic.Pointer[Type] // the twin in external32, once it has been asked for

	// Most types fit this room, and then take one allocation.
	tile        body
	tileLoop    [1]loop
	fewNumbers  [3]int
	onlyOldType [1]*Type
}

// A shape is where a type's data lies.
type shape struct {
	size   int
	extent int
	joined int  // up to this many items are one piece of memory,
	start  int  // which has this displacement
	dense  bool // any number of items is one piece that starts at the buffer's address
	bounds
	layout loop // one item
	tiled  loop // items without end; its count is that of one item. A part of a type has none.
}

// Size returns the bytes of data in one item.
func (t *Type) Size() int { return t.size }

// Extent returns the distance from one item to the next, which may be zero or negative.
func (t *Type) Extent() int { return t.extent }

// LowerBound returns the displacement at which the extent starts.
func (t *Type) LowerBound() int { return t.lb }

// TrueExtent returns the lowest displacement of an item's data, and the bytes that the data spans.
func (t *Type) TrueExtent() (lb, extent int) { return t.trueLB, t.trueUB - t.trueLB }

// Span returns the displacements between which the data of count items lies: low is that of the
// lowest byte, and high is one past the highest. A span too wide for an int reaches its limits.
func (t *Type) Span(count int) (low, high int) {
	if count <= 0 || t.size == 0 {
		return 0, 0
	}
	var c checked
	reach := c.mul(count-1, t.extent)
	low, high = c.add(t.trueLB, min(reach, 0)), c.add(t.trueUB, max(reach, 0))
	if c.overflow {
		return -unbounded, unbounded
	}
	return low, high
}

// Dense reports whether any number of items is one piece of memory that starts at the buffer's address.
func (t *Type) Dense() bool { return t.dense }

// Monotonic reports whether the displacements of count items are not negative and never
// decrease, as a file's view demands. Elements may still overlap.
func (t *Type) Monotonic(count int) bool {
	return t.size == 0 || t.trueLB >= 0 && !t.unordered && (count <= 1 || t.extent >= t.last-t.trueLB)
}

// Ascending reports whether each basic element of count items lies wholly after the one before.
func (t *Type) Ascending(count int) bool {
	return t.size == 0 || !t.entangled && (count <= 1 || t.extent >= t.trueUB-t.trueLB)
}

// Kind returns the sort of value that a predefined type holds.
func (t *Type) Kind() Kind { return t.kind }

// Element returns the one predefined type that t is made of, or nil if there are several.
// A pair counts as one type. A predefined type is its own element.
func (t *Type) Element() *Type { return t.element }

// Predefined reports whether the type is one of MPI's own, which are committed and never freed.
func (t *Type) Predefined() bool { return t.number != 0 }

// Named reports whether the standard has a name for the type, which String then returns.
func (t *Type) Named() bool { return t.combiner == CombinerNamed }

// Commit makes the type usable in a Buffer.
func (t *Type) Commit() {
	if !t.usable { // predefined types are shared between threads
		t.usable = true
	}
}

// Committed reports whether the type is usable in a Buffer.
func (t *Type) Committed() bool { return t.usable }

// String returns the C name of a named type, and describes any other.
func (t *Type) String() string {
	if t.name != "" {
		return t.name
	}
	return "a derived datatype"
}
