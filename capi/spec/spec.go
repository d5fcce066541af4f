// Package spec is the API table: every procedure of libmpi.so, written once. The header, the C
// symbols, the code that decodes arguments, the Fortran bindings and the manual pages come from it.
//
// Each *.api file covers a chapter of the standard, or part of one. An entry is
//
//	Comm_split(comm comm, color int, key int, newcomm out comm) FLAG...
//		Partitions a communicator by colour.
//		> newcomm, err = comm.Split(color, key)
//
// A parameter is NAME [DIRECTION] [raw] KIND[?][[LENGTH]]:
//
//   - DIRECTION is in (the default), out, inout, or freed: a handle that the call sets to null.
//   - KIND is one of Kinds. With "?", a handle may be null and a pointer for output may be NULL; a
//     datatype or operation may even be garbage, since it is not significant on every rank.
//   - [LENGTH] makes an array. LENGTH is a Go expression over the scalar parameters.
//   - With raw, the Go code gets the machine word as it came, and decodes and stores for itself.
//
// The lines after ">" are Go, in package capi/bind. They see each parameter as a variable of its
// kind's Go type, the library as l, and the constant large; they set the outputs and err.
// Outputs are stored if err is nil, handles and statuses always.
//
// A procedure with a parameter whose kind has a large C type gets its _c twin by itself.
package spec

import (
	"embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed *.api
var files embed.FS

// A Chapter is one file of the table.
type Chapter struct {
	Name       string
	Procedures []*Procedure
}

// A Procedure is one entry, or its large-count twin.
type Procedure struct {
	Name    string // such as "MPI_Send_c"
	Large   bool
	Params  []Param
	Flags   []Flag
	Returns *Kind // nil for an error code; the Go code sets result
	Summary string
	Code    []string
}

// A Flag changes how a procedure is built. "returns=KIND" is written among them.
type Flag string

// The flags.
const (
	Anytime    Flag = "anytime"    // callable before MPI_Init, and from any thread without the gate
	Tool       Flag = "tool"       // as Anytime, and errors are returned, never raised
	Native     Flag = "native"     // written in C, in capi/symbols; it has no Go code
	Shortcut   Flag = "shortcut"   // C first tries short_NAME of capi/symbols/native.h
	Single     Flag = "single"     // no _c twin is derived
	Deprecated Flag = "deprecated" // by the standard
	Removed    Flag = "removed"    // exported for vendors' binaries, but not in mpi.h
	Extension  Flag = "extension"  // its name starts with MPIX_, and mpi-ext.h declares it in place of mpi.h
	COnly      Flag = "conly"      // no Fortran binding
	Variadic   Flag = "variadic"   // more arguments may follow, and are ignored
)

var flags = []Flag{Anytime, Tool, Native, Shortcut, Single, Deprecated, Removed, Extension, COnly, Variadic}

// Has reports whether the procedure has a flag.
func (p *Procedure) Has(f Flag) bool { return slices.Contains(p.Flags, f) }

// Standard reports whether the procedure is in today's standard, and so in mpi.h.
func (p *Procedure) Standard() bool { return !p.Has(Removed) && !p.Has(Extension) }

// Prefix returns what the procedure's name starts with.
func (p *Procedure) Prefix() string {
	if p.Has(Extension) {
		return "MPIX_"
	}
	return "MPI_"
}

// A Direction says which way a parameter's value goes.
type Direction string

// The directions.
const (
	In    Direction = "in"
	Out   Direction = "out"
	InOut Direction = "inout"
	Freed Direction = "freed"
)

// A Param is one parameter.
type Param struct {
	Name      string
	Direction Direction
	Kind      *Kind
	Raw       bool
	Optional  bool
	Array     bool
	Length    string
	// Weights marks an array that may be MPI_UNWEIGHTED. C declares it as a pointer, since gcc
	// warns of a constant address that is passed for an array.
	Weights bool
}

// Load parses the table.
func Load() ([]Chapter, error) {
	entries, err := files.ReadDir(".")
	if err != nil {
		return nil, err
	}
	var chapters []Chapter
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".api")
		text, err := files.ReadFile(entry.Name())
		if err != nil {
			return nil, err
		}
		procedures, err := parse(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s:%w", entry.Name(), err)
		}
		chapters = append(chapters, Chapter{name, procedures})
	}
	return chapters, nil
}

// Prototype returns the C declaration, without a semicolon, with prefix before the name.
func (p *Procedure) Prototype(prefix string) string {
	var params []string
	for _, param := range p.Params {
		params = append(params, param.Declaration(p.Large))
	}
	if p.Has(Variadic) {
		params = append(params, "...")
	}
	if params == nil {
		params = []string{"void"}
	}
	return fmt.Sprintf("%s %s%s(%s)", p.ResultType(), prefix, p.Name, strings.Join(params, ", "))
}

// ResultType returns the C type of the result.
func (p *Procedure) ResultType() string {
	if p.Returns == nil {
		return "int"
	}
	return p.Returns.C
}

// Declaration returns the parameter as C declares it.
func (p Param) Declaration(large bool) string {
	c, form := p.Kind.CType(large), p.Kind.Form
	constant := ""
	if p.Direction == In {
		constant = "const "
	}
	switch {
	case form == Literal:
		return fmt.Sprintf(c, p.Name)
	case p.Array && !p.Weights:
		return constant + c + " " + p.Name + "[]"
	case p.Weights || form == Buffer || form == String || form == Status:
		return constant + c + " *" + p.Name
	case p.Direction != In || form == Pointer || form == Callback:
		return c + " *" + p.Name
	}
	return c + " " + p.Name
}
