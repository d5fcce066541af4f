package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mpigo/capi/spec"
)

// legacyModule writes the generated part of the module mpi.
func legacyModule(bindings []binding) []byte {
	var t text
	t.line("! %s\n", notice)
	legacyDeclarations(&t)
	legacyInterfaces(&t, bindings)
	return t.Bytes()
}

func legacyInterfaces(t *text, bindings []binding) {
	for _, b := range bindings {
		if !b.legacy {
			continue
		}
		specifics := []string{b.name}
		t.line("\ninterface")
		b.interfaceBody(t, b.name, legacyStyle)
		if b.named("baseptr") >= 0 {
			specifics = append(specifics, b.name+"_cptr")
			b.interfaceBody(t, b.name+"_cptr", legacyPointerStyle)
		}
		t.line("end interface")
		b.profilingTwins(t, specifics)
		if len(specifics) > 1 {
			b.generics(t, b.name, specifics)
		}
	}
}

// modernModule writes the generated part of the module mpi_f08.
func modernModule(bindings []binding) []byte {
	var t text
	t.line("! %s\n", notice)
	handleConstants(&t, func(typ, name string, value int) string {
		return fmt.Sprintf("type(%s), parameter :: %s = %[1]s(%[3]d)", typ, name, value)
	})
	modernInterfaces(&t, bindings)
	return t.Bytes()
}

func modernInterfaces(t *text, bindings []binding) {
	for _, b := range bindings {
		if !b.modern || b.twin && b.indistinct() {
			continue
		}
		t.line("\ninterface")
		b.interfaceBody(t, b.specific(), modernStyle)
		t.line("end interface")
		b.profilingTwins(t, []string{b.specific()})
		generic := b.name
		if b.twin && slices.ContainsFunc(b.Params, func(p spec.Param) bool { return p.Kind.Form == spec.Callback }) {
			generic += "_c" // a generic name cannot tell procedure arguments apart
		}
		b.generics(t, generic, []string{b.specific()})
	}
}

// indistinct reports whether a twin differs only in having counts for addresses, which are of one kind.
func (b binding) indistinct() bool {
	differing := slices.DeleteFunc(slices.Clone(b.Params), func(p spec.Param) bool { return p.Kind.LargeC == "" })
	return len(differing) > 0 && !slices.ContainsFunc(differing, func(p spec.Param) bool { return p.Kind.C != "MPI_Aint" })
}

func (b binding) profilingTwins(t *text, specifics []string) {
	for _, name := range specifics {
		t.line("procedure(%s) :: P%[1]s", b.Prefix()+name)
	}
}

func (b binding) generics(t *text, name string, specifics []string) {
	for _, prefix := range []string{b.Prefix(), "P" + b.Prefix()} {
		t.line("interface %s%s\n  procedure %[1]s%[3]s\nend interface", prefix, name, strings.Join(specifics, ", "+prefix))
	}
}

// A style is one way to declare a procedure.
type style int

const (
	legacyStyle        style = iota
	legacyPointerStyle       // with a C_PTR for an address
	modernStyle
)

// dummyNames holds the Fortran names of parameters where C's differ.
var dummyNames = map[string]string{"indx": "index", "error": "err"}

func (b binding) interfaceBody(t *text, name string, s style) {
	var names, declarations []string
	for _, p := range b.Params {
		if b.visible(p) {
			dummy := cmp.Or(dummyNames[p.Name], p.Name)
			names, declarations = append(names, dummy), append(declarations, b.declaration(p, dummy, s))
		}
	}
	unit := "subroutine"
	switch {
	case b.Returns != nil:
		unit, declarations = "function", append(declarations, b.integerType(spec.Param{Kind: b.Returns})+" :: MPI_"+name)
	case b.hasError() && s == modernStyle:
		names = append(names, "ierror")
		declarations = append(declarations, "integer, optional, intent(out) :: ierror")
	case b.hasError():
		names = append(names, "ierror")
		declarations = append(declarations, "integer :: ierror")
	}
	var lines []string
	for some := range slices.Chunk(names, 4) {
		lines = append(lines, strings.Join(some, ", "))
	}
	t.line("  %s %s(%s)", unit, b.Prefix()+name, strings.Join(lines, ", &\n      "))
	body := strings.Join(declarations, "\n    ")
	if strings.Contains(body, "c_ptr") {
		t.line("    use, intrinsic :: iso_c_binding, only: c_ptr")
	}
	t.line("    import\n    %s\n  end %s", body, unit)
}

func (b binding) integerType(p spec.Param) string {
	switch c := p.Kind.CType(b.Large); {
	case c == "double":
		return "double precision"
	case !b.isWide(p):
		return "integer"
	case c == "MPI_Count" || c == "MPI_Offset":
		return "integer(kind=" + strings.ToUpper(c) + "_KIND)"
	}
	return "integer(kind=MPI_ADDRESS_KIND)"
}

func (b binding) declaration(p spec.Param, dummy string, s style) string {
	modern, shape := s == modernStyle, ""
	if p.Array {
		shape = "(*)"
	}
	// Without TARGET, gfortran concludes that later calls cannot reach the buffer.
	kept, typ := "", ""
	if b.outlives() || b.is("Get_address", "Free_mem") {
		kept = ", target"
	}
	switch form := p.Kind.Form; {
	case !modern && (isBuffer(p) || p.Name == "buffer_addr"):
		return "!GCC$ ATTRIBUTES NO_ARG_CHECK :: " + dummy + "\n    type(*), dimension(*)" + kept + " :: " + dummy
	case !modern && form == spec.Callback:
		return "external :: " + dummy
	case form == spec.Callback:
		return "procedure(" + p.Kind.CType(b.Large) + ") :: " + dummy
	case isBuffer(p):
		typ = "type(*), dimension(..)" + kept
		if kept != "" {
			typ += ", asynchronous"
		}
	case form == spec.Logical || isBoolean(p):
		typ = "logical"
	case p.Kind.Name == "stringlists":
		typ, shape = "character(len=*)", "(count, *)"
	case p.Kind.Name == "strings":
		typ, shape = "character(len=*)", "(*)"
	case form == spec.String:
		typ = "character(len=*)"
	case p.Kind.Name == "ranges":
		typ, shape = "integer", "(3, *)"
	case modern && (form == spec.Handle || form == spec.Status):
		typ = "type(" + p.Kind.C + ")"
	case form == spec.Status:
		typ, shape = "integer", "(MPI_STATUS_SIZE"+strings.Replace(cmp.Or(shape, ")"), "(", ", ", 1)
	case form == spec.Handle:
		typ = "integer"
	case p.Kind.Name == "address" && s != legacyStyle:
		typ = "type(c_ptr)"
	default:
		typ = b.integerType(p)
	}
	if b.is("Comm_iagree") && p.Name == "flag" {
		typ += ", target, asynchronous"
	}
	if modern {
		typ += b.intent(p)
	}
	return typ + " :: " + dummy + shape
}

// intent is for mpi_f08. Old programs pass the module mpi one variable for an input and an output.
func (b binding) intent(p spec.Param) string {
	// What may be a special constant, or partly written, has none.
	special := isBuffer(p) || p.Kind.Form == spec.Status || p.Weights || p.Name == "array_of_errcodes"
	switch {
	case p.Name == "location": // whose address leads to writing
		return ""
	case p.Direction == spec.In || b.is("Cancel", "Abi_set_fortran_booleans"):
		return ", intent(in)"
	case special:
		return ""
	case p.Direction == spec.Out:
		return ", intent(out)"
	}
	return ", intent(inout)"
}
