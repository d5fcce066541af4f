package dwarfread

import (
	"cmp"
	"debug/dwarf"
	"fmt"

	"mpigo/internal/check/variable"
)

// unknown is the index of the type of which nothing is known.
const unknown = 0

// typeAt returns the index of the type that an attribute refers to. Only the pointer that is a whole
// variable is followed, so no type leads back to itself.
func (r *reader) typeAt(reference any, follow bool) int {
	offset, ok := reference.(dwarf.Offset)
	if !ok {
		return unknown
	}
	e := r.entryAt(offset)
	if e == nil {
		return unknown
	}
	switch e.Tag {
	case dwarf.TagTypedef, dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
		return r.typeAt(e.Val(dwarf.AttrType), follow)
	case dwarf.TagPointerType, dwarf.TagReferenceType:
		pointer := variable.Type{Name: "a pointer", Class: variable.Pointer, Size: 8}
		if follow {
			pointer.Element = r.typeAt(e.Val(dwarf.AttrType), false)
		}
		return r.add(pointer)
	}
	if _, known := r.types[offset]; !known {
		r.types[offset] = unknown // for damaged information that has a cycle
		r.types[offset] = r.add(r.readType(e))
	}
	return r.types[offset]
}

func (r *reader) add(t variable.Type) int {
	r.unit.Types = append(r.unit.Types, t)
	return len(r.unit.Types) - 1
}

// classes are by DWARF's encodings of base types.
var classes = map[int64]variable.Class{
	2: variable.Integer, 3: variable.Complex, 4: variable.Real, 5: variable.Signed, 6: variable.Integer, 7: variable.Unsigned, 8: variable.Integer,
}

func (r *reader) readType(e *dwarf.Entry) variable.Type {
	name, _ := e.Val(dwarf.AttrName).(string)
	size, _ := e.Val(dwarf.AttrByteSize).(int64)
	t := variable.Type{Name: name, Size: int(size)}
	switch e.Tag {
	case dwarf.TagBaseType:
		encoding, _ := e.Val(dwarf.AttrEncoding).(int64)
		t.Class = classes[encoding]
	case dwarf.TagEnumerationType:
		t.Name, t.Class = "an enumeration", variable.Integer
	case dwarf.TagArrayType:
		return r.readArray(e)
	case dwarf.TagStructType, dwarf.TagClassType:
		t.Name = "struct " + cmp.Or(name, "{...}")
		r.readMembers(e, &t)
	}
	return t
}

func (r *reader) readArray(e *dwarf.Entry) variable.Type {
	index := r.typeAt(e.Val(dwarf.AttrType), false)
	element := r.unit.Types[index]
	t := variable.Type{Name: element.Name, Class: variable.Array, Size: element.Size, Element: index}
	for _, dimension := range r.children(e) {
		length := r.length(dimension)
		t.Name += fmt.Sprintf("[%d]", length)
		t.Size *= length
	}
	if t.Size <= 0 || e.Val(dwarf.AttrDataLocation) != nil { // that is a descriptor
		return variable.Type{}
	}
	return t
}

// length returns 0 for a dimension whose bounds are known only when the program runs.
func (r *reader) length(dimension *dwarf.Entry) int {
	if count, ok := dimension.Val(dwarf.AttrCount).(int64); ok {
		return int(count)
	}
	upper, ok := dimension.Val(dwarf.AttrUpperBound).(int64)
	lower, constant := dimension.Val(dwarf.AttrLowerBound).(int64)
	switch {
	case !ok || !constant && dimension.Val(dwarf.AttrLowerBound) != nil:
		return 0
	case !constant && r.fortran:
		lower = 1
	}
	return max(int(upper-lower+1), 0)
}

// readMembers leaves a struct Opaque if it has a bit field, and without a size if it has a member of unknown size.
func (r *reader) readMembers(e *dwarf.Entry, t *variable.Type) {
	var members []variable.Member
	for _, m := range r.children(e) {
		if m.Tag != dwarf.TagMember && m.Tag != dwarf.TagInheritance || m.Val(dwarf.AttrDeclaration) != nil {
			continue
		}
		offset, placed := m.Val(dwarf.AttrDataMemberLoc).(int64)
		if !placed || m.Val(dwarf.AttrBitSize) != nil {
			return
		}
		index := r.typeAt(m.Val(dwarf.AttrType), false)
		if r.unit.Types[index].Size == 0 {
			t.Size = 0
			return
		}
		members = append(members, variable.Member{Offset: int(offset), Type: index})
	}
	t.Class, t.Members = variable.Struct, members
}
