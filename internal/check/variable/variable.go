// Package variable says which variable of a program lies at an address, and whether a datatype suits it.
//
// Like source lines, variables are read from DWARF by a command, so that no rank carries the reader: see package dwarfread.
package variable

import (
	"slices"

	"mpigo/internal/check/span"
	"mpigo/internal/check/wire"
)

// A Unit is what one source file defines. Its addresses are those of the linker.
type Unit struct {
	Asked     int // the address of the site that it was found by
	Code      []span.Span
	Variables []Variable
	Types     []Type
}

// A Base is what a variable's place is counted from.
type Base int

// The bases.
const (
	Static       Base = iota
	CallFrame         // the stack pointer before the function was called
	FramePointer      // as these registers are during a call that the function makes
	StackPointer
)

// A Variable has one place for all its life. Those that an optimiser moves about are left out.
type Variable struct {
	Name   string
	Scope  []span.Span // the code during which it exists, unless it is Static
	Base   Base
	Offset int
	Type   int // an index into Types
}

// A Class is a sort of type.
type Class int

// The classes.
const (
	Opaque Class = iota // may hold anything, as a union may
	Signed
	Unsigned
	Integer // of either sign: an enumeration or a truth value
	Real
	Complex
	Pointer
	Array
	Struct
)

// A Type is as much of a variable's type as a datatype can be compared with.
type Type struct {
	Name    string
	Class   Class
	Size    int      // 0 if it is unknown
	Element int      // of an Array, or what a Pointer points to
	Members []Member // of a Struct
}

// A Member is a part of a struct.
type Member struct{ Offset, Type int }

// Within reports whether an address lies in one of the spans.
func Within(spans []span.Span, address int) bool {
	return slices.ContainsFunc(spans, func(s span.Span) bool { return s.Low <= address && address < s.High })
}

func writeSpans(w *wire.Writer, spans []span.Span) {
	wire.WriteList(w, spans, func(s span.Span, w *wire.Writer) { w.Ints(s.Low, s.High) })
}

func readSpans(r *wire.Reader) []span.Span {
	return wire.ReadList(r, func(r *wire.Reader) span.Span { return span.Span{Low: r.Int(), High: r.Int()} })
}

// Encode returns the unit as the command prints it.
func (u *Unit) Encode() []byte {
	w := new(wire.Writer)
	w.Ints(u.Asked)
	writeSpans(w, u.Code)
	wire.WriteList(w, u.Variables, func(v Variable, w *wire.Writer) {
		w.Text(v.Name)
		writeSpans(w, v.Scope)
		w.Ints(int(v.Base), v.Offset, v.Type)
	})
	wire.WriteList(w, u.Types, func(t Type, w *wire.Writer) {
		w.Text(t.Name)
		w.Ints(int(t.Class), t.Size, t.Element)
		wire.WriteList(w, t.Members, func(m Member, w *wire.Writer) { w.Ints(m.Offset, m.Type) })
	})
	return w.Bytes
}

// decode returns nil unless the bytes are a whole unit.
func decode(encoded []byte) *Unit {
	r := &wire.Reader{Bytes: encoded}
	readVariable := func(r *wire.Reader) Variable {
		return Variable{r.Text(), readSpans(r), Base(r.Int()), r.Int(), r.Int()}
	}
	readMember := func(r *wire.Reader) Member { return Member{r.Int(), r.Int()} }
	readType := func(r *wire.Reader) Type {
		return Type{r.Text(), Class(r.Int()), r.Int(), r.Int(), wire.ReadList(r, readMember)}
	}
	u := &Unit{r.Int(), readSpans(r), wire.ReadList(r, readVariable), wire.ReadList(r, readType)}
	if r.Failed {
		return nil
	}
	return u
}
