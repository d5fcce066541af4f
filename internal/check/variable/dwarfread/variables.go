// Package dwarfread reads the variables of a source file from DWARF.
package dwarfread

import (
	"debug/dwarf"
	"encoding/binary"
	"runtime"
	"slices"

	"mpigo/internal/check/span"
	"mpigo/internal/check/variable"
	"mpigo/internal/symbol"
	"mpigo/internal/symbol/debuginfo"
)

// Unit returns the unit that a site is in. That is empty if the site has none, and nil if its whole file has none.
func Unit(site symbol.Site) *variable.Unit {
	data, address := debuginfo.DWARF(site)
	if data == nil {
		return nil
	}
	r := reader{data: data, unit: &variable.Unit{Asked: int(address), Types: make([]variable.Type, 1)}, types: map[dwarf.Offset]int{}}
	if root, err := data.Reader().SeekPC(address); err == nil {
		language, _ := root.Val(dwarf.AttrLanguage).(int64)
		r.fortran = slices.Contains(fortrans, language)
		r.unit.Code = r.code(root)
		r.readScope(root, scope{})
	}
	return r.unit
}

// fortrans are the codes of Fortran 77, 90, 95, 2003, 2008 and 2018.
var fortrans = []int64{0x07, 0x08, 0x0e, 0x22, 0x23, 0x2d}

type reader struct {
	data    *dwarf.Data
	unit    *variable.Unit
	types   map[dwarf.Offset]int
	fortran bool
}

// A scope is a function, or a block within one.
type scope struct {
	code      []span.Span
	frameBase variable.Base // Static if it is unknown
}

func (r *reader) code(e *dwarf.Entry) (code []span.Span) {
	ranges, _ := r.data.Ranges(e)
	for _, pair := range ranges {
		code = append(code, span.Span{Low: int(pair[0]), High: int(pair[1])})
	}
	return code
}

func (r *reader) entryAt(offset dwarf.Offset) *dwarf.Entry {
	entries := r.data.Reader()
	entries.Seek(offset)
	e, _ := entries.Next()
	return e
}

func (r *reader) children(parent *dwarf.Entry) (children []*dwarf.Entry) {
	entries := r.data.Reader()
	entries.Seek(parent.Offset)
	entries.Next()
	for parent.Children {
		e, _ := entries.Next()
		if e == nil || e.Tag == 0 {
			break
		}
		children = append(children, e)
		entries.SkipChildren()
	}
	return children
}

// readScope leaves out Fortran's common blocks, whose variables may be taken for one.
func (r *reader) readScope(parent *dwarf.Entry, outer scope) {
	for _, e := range r.children(parent) {
		switch e.Tag {
		case dwarf.TagVariable, dwarf.TagFormalParameter:
			r.readVariable(e, outer)
		case dwarf.TagSubprogram:
			r.readScope(e, scope{r.code(e), frameBase(e)})
		case dwarf.TagLexDwarfBlock, dwarf.TagInlinedSubroutine, dwarf.TagNamespace, dwarf.TagModule:
			r.readScope(e, scope{r.code(e), outer.frameBase})
		}
	}
}

// inherited returns an attribute of an entry, or of the one that it is an instance or the definition of.
func (r *reader) inherited(e *dwarf.Entry, name dwarf.Attr) any {
	for steps := 0; e != nil && steps < 4; steps++ {
		if value := e.Val(name); value != nil {
			return value
		}
		origin, ok := e.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			origin, ok = e.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !ok {
			break
		}
		e = r.entryAt(origin)
	}
	return nil
}

func (r *reader) readVariable(e *dwarf.Entry, in scope) {
	location, _ := e.Val(dwarf.AttrLocation).([]byte)
	base, offset, ok := place(location, in.frameBase)
	name, _ := r.inherited(e, dwarf.AttrName).(string)
	if !ok || name == "" || e.Val(dwarf.AttrArtificial) != nil {
		return
	}
	v := variable.Variable{Name: name, Base: base, Offset: offset, Type: r.typeAt(r.inherited(e, dwarf.AttrType), true)}
	if base != variable.Static {
		v.Scope = in.code
	}
	r.unit.Variables = append(r.unit.Variables, v)
}

// The operations of DWARF that a place is made of.
const (
	opAddress       = 0x03
	opRegister      = 0x50
	opFromRegister  = 0x70
	opFromFrameBase = 0x91
	opCallFrame     = 0x9c
)

// registers gives the base that each of DWARF's register numbers stands for.
var registers = map[string]map[byte]variable.Base{
	"amd64": {6: variable.FramePointer, 7: variable.StackPointer},
	"arm64": {29: variable.FramePointer, 31: variable.StackPointer},
}[runtime.GOARCH]

func frameBase(function *dwarf.Entry) variable.Base {
	switch expression, _ := function.Val(dwarf.AttrFrameBase).([]byte); {
	case len(expression) != 1:
		return variable.Static
	case expression[0] == opCallFrame:
		return variable.CallFrame
	default:
		return registers[expression[0]-opRegister]
	}
}

// place reads an expression of one operation.
func place(expression []byte, frameBase variable.Base) (base variable.Base, offset int, ok bool) {
	if len(expression) < 2 {
		return 0, 0, false
	}
	op, operand := expression[0], expression[1:]
	if op == opAddress && len(operand) == 8 {
		address := int(binary.LittleEndian.Uint64(operand))
		return variable.Static, address, address != 0 // the linker leaves 0 for what it has dropped
	}
	base = registers[op-opFromRegister]
	if op == opFromFrameBase {
		base = frameBase
	}
	bits, length := binary.Uvarint(operand)
	unused := max(64-7*length, 0) // shifting them out and back extends the sign
	return base, int(bits) << unused >> unused, base != variable.Static && length == len(operand)
}
