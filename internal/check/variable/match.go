package variable

import (
	"fmt"

	"mpigo/internal/datatype"
)

// A Misfit is an element of a datatype that lies on something of another type.
type Misfit struct {
	Offset int // in the object
	Basic  *datatype.Type
	Found  string // such as "int"
	// Harmless is true if the bytes are only moved as characters, where MPI_BYTE is meant.
	Harmless bool
}

// mostElements is how many of a buffer's first elements are compared.
const mostElements = 256

// Misfit compares count items at base with the object, or with repeats with an array of such objects.
// Elements that lie outside are not its concern.
func (o Object) Misfit(base, count int, t *datatype.Type, repeats bool) *Misfit {
	if o.Type.Size == 0 {
		return nil
	}
	asBytes := t.Element() != nil && t.Element().Size() == 1
	for packed, seen := 0, 0; packed < count*t.Size(); {
		for basic, bytes := range t.Basics() {
			for end := packed + bytes; packed < end; packed += basic.Size() {
				seen++
				if seen > mostElements {
					return nil
				}
				offset := base + t.Displacement(packed) - o.Address
				if offset < 0 || offset >= o.Type.Size && !repeats {
					continue
				}
				if m := o.unit.misfit(o.Type, offset%o.Type.Size, basic, asBytes); m != nil {
					m.Offset = offset
					return m
				}
			}
		}
	}
	return nil
}

// scalarAt returns the innermost type at an offset, and the offset within that. It returns nil for padding.
func (u *Unit) scalarAt(t *Type, offset int) (*Type, int) {
	switch t.Class {
	case Array:
		element := &u.Types[t.Element]
		return u.scalarAt(element, offset%element.Size)
	case Struct:
		for _, m := range t.Members {
			if member := &u.Types[m.Type]; m.Offset <= offset && offset < m.Offset+member.Size {
				if scalar, within := u.scalarAt(member, offset-m.Offset); scalar != nil {
					return scalar, within
				}
			}
		}
		return nil, 0
	}
	return t, offset
}

func (u *Unit) misfit(t *Type, offset int, basic *datatype.Type, asBytes bool) *Misfit {
	if basic.Kind() == datatype.Opaque || u.isStorage(t) {
		return nil
	}
	scalar, within := u.scalarAt(t, offset)
	if scalar == nil {
		return &Misfit{Basic: basic, Found: "padding", Harmless: asBytes}
	}
	class, size := classOf(basic)
	found, width := scalar.Class, scalar.Size
	if found == Complex {
		found, width = Real, width/2
	}
	switch {
	case found == Opaque:
		return nil
	case within%width != 0:
		return &Misfit{Basic: basic, Found: fmt.Sprintf("byte %d of %s", within, scalar.Name), Harmless: asBytes}
	case size != width || (class == Real) != (found == Real):
		return &Misfit{Basic: basic, Found: scalar.Name, Harmless: asBytes}
	case size > 1 && (class == Signed && found == Unsigned || class == Unsigned && found == Signed):
		return &Misfit{Basic: basic, Found: scalar.Name}
	}
	return nil
}

// isStorage is true of bytes and arrays of them, in which programs keep values of any type.
func (u *Unit) isStorage(t *Type) bool {
	for t.Class == Array {
		t = &u.Types[t.Element]
	}
	return t.Size == 1
}

// classOf takes a complex number for two reals.
func classOf(basic *datatype.Type) (class Class, size int) {
	switch basic.Kind() {
	case datatype.Signed:
		return Signed, basic.Size()
	case datatype.Unsigned:
		return Unsigned, basic.Size()
	case datatype.Real, datatype.LongReal, datatype.BrainReal:
		if basic.Size() == 2 { // programs keep these in integers
			return Integer, 2
		}
		return Real, basic.Size()
	case datatype.Complex, datatype.LongComplex:
		return Real, basic.Size() / 2
	}
	return Integer, basic.Size()
}
