// Package datatype describes where data lies in memory, and packs and unpacks it.
package datatype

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
)

// A Type is an MPI datatype. Apart from being committed, it never changes.
type Type struct {
	size   int
	extent int
	dense  bool // any number of items is one run of bytes that starts at the buffer's address
	usable bool // committed

	kind Kind
	name string // the C name of a predefined type
}

// Size returns the bytes of data in one item.
func (t *Type) Size() int { return t.size }

// Extent returns the distance from one item to the next.
func (t *Type) Extent() int { return t.extent }

// Kind returns the sort of value that a basic type holds.
func (t *Type) Kind() Kind { return t.kind }

// Predefined reports whether the standard names the type.
func (t *Type) Predefined() bool { return t.name != "" }

// String returns the C name of a predefined type.
func (t *Type) String() string {
	if t.Predefined() {
		return t.name
	}
	return "a derived datatype"
}
