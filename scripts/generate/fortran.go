package main

import (
	"slices"
	"strings"

	"mpigo/capi/spec"
)

// fortran writes the entry points that Fortran calls, mpif.h, and the generated parts of the modules.
func fortran(files tree, chapters []spec.Chapter) error {
	var bindings []binding
	for _, chapter := range chapters {
		for _, p := range chapter.Procedures {
			if b, ok := bindingOf(p); ok {
				bindings = append(bindings, b)
			}
		}
	}
	files["capi/fortran/entries/entries.gen.c"] = fortranEntries(bindings)
	isExtension := func(b binding) bool { return b.Has(spec.Extension) }
	fortranExtensions(files, slices.DeleteFunc(slices.Clone(bindings), func(b binding) bool { return !isExtension(b) }))
	bindings = slices.DeleteFunc(bindings, isExtension)
	files["capi/fortran/mpigo_shared.gen.f90"], files["capi/fortran/comparisons.gen.f90"] = sharedDeclarations(), comparisons()
	files["capi/fortran/mpi.gen.f90"], files["capi/fortran/mpi_f08.gen.f90"] = legacyModule(bindings), modernModule(bindings)
	files["include/mpif.h"] = includeFile()
	return nil
}

// A binding is a procedure as Fortran sees it.
type binding struct {
	*spec.Procedure
	name   string // such as "Send", for a large-count twin too
	twin   bool
	legacy bool // it is in mpif.h and the mpi module
	modern bool // it is in mpi_f08
}

func bindingOf(p *spec.Procedure) (b binding, ok bool) {
	b = binding{Procedure: p, name: strings.TrimPrefix(p.Name, p.Prefix()), twin: p.Large}
	if p.Large {
		b.name = strings.TrimSuffix(b.name, "_c")
	}
	if b.partitioned() { // Fortran has these with a large count only
		b.twin = false
	}
	b.legacy, b.modern = !b.twin, !p.Has(spec.Removed) && !b.integerAttributes()
	onlyC := p.Has(spec.COnly) || p.Has(spec.Tool) || strings.HasPrefix(b.name, "T_") || b.ends("_toint", "_fromint")
	return b, !onlyC && (p.Large || !b.partitioned())
}

func (b binding) is(names ...string) bool { return slices.Contains(names, b.name) }

func (b binding) ends(suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(b.name, suffix) })
}

func (b binding) partitioned() bool { return b.is("Psend_init", "Precv_init") }

// integerAttributes reports whether attribute values are default integers, as in MPI-1.
func (b binding) integerAttributes() bool {
	return strings.HasPrefix(b.name, "Attr_") || strings.HasPrefix(b.name, "Keyval_")
}

func (b binding) hasError() bool { return b.Returns == nil && !b.is("Pcontrol") }

// visible reports whether Fortran has a parameter; it lacks C's command line.
func (b binding) visible(p spec.Param) bool {
	return !b.is("Init", "Init_thread", "Info_create_env") || p.Name != "argc" && p.Name != "argv"
}

// named returns the position of a parameter, or -1.
func (b binding) named(name string) int {
	return slices.IndexFunc(b.Params, func(p spec.Param) bool { return p.Name == name })
}

// ofKind returns the position of the first parameter of a kind, or -1.
func (b binding) ofKind(kind string) int {
	return slices.IndexFunc(b.Params, func(p spec.Param) bool { return p.Kind.Name == kind })
}

func (b binding) hasBuffers() bool {
	return slices.ContainsFunc(b.Params, func(p spec.Param) bool { return isBuffer(p) })
}

// specific returns the name of the procedure in mpi_f08, without MPI_.
func (b binding) specific() string {
	name := b.name
	if b.twin {
		name += "_c"
	}
	if b.hasBuffers() {
		return name + "_f08ts"
	}
	return name + "_f08"
}

// isWide reports whether an integer takes eight bytes in Fortran.
func (b binding) isWide(p spec.Param) bool {
	if p.Kind.Form == spec.Pointer {
		return !b.integerAttributes()
	}
	return p.Kind.CType(b.Large) != "int" && !b.Has(spec.Removed)
}

func isBuffer(p spec.Param) bool { return p.Kind.Form == spec.Buffer && !isBoolean(p) }

// isBoolean reports whether a parameter is a LOGICAL that C sees only as memory.
func isBoolean(p spec.Param) bool { return p.Name == "logical_true" || p.Name == "logical_false" }

// isText reports whether a parameter is characters, whose length Fortran passes after all other arguments.
func isText(p spec.Param) bool {
	return p.Kind.Form == spec.String || p.Kind.Name == "strings" || p.Kind.Name == "stringlists"
}

// An outliving call goes on using its buffers after it has returned.
func (b binding) outlives() bool {
	return b.returnsRequest() || b.ofKind("win") >= 0 || b.ends("_begin", "_end", "_attach", "_attach_buffer")
}

func (b binding) returnsRequest() bool {
	i := b.ofKind("request")
	return i >= 0 && b.Params[i].Direction == spec.Out
}
