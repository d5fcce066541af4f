package main

import (
	_ "embed"
	"fmt"
	"slices"
	"text/template"

	"mpigo/capi/abi"
	"mpigo/capi/spec"
)

//go:embed mpi-ext.h.tmpl
var extensionTemplate string

func isExtension(c spec.Chapter) bool {
	return slices.ContainsFunc(c.Procedures, func(p *spec.Procedure) bool { return p.Has(spec.Extension) })
}

// extensionConstants are also known by MPI_ for MPIX_, as the proposal for the standard and Open MPI have them.
func extensionConstants() (constants []abi.Constant) {
	for _, c := range append(slices.Clone(abi.FaultClasses.Constants), abi.FaultKey) {
		constants = append(constants, c, abi.Constant{Name: "MPI_" + c.Name[len("MPIX_"):], Values: c.Values})
	}
	return constants
}

func extensionHeader(files tree, chapters []spec.Chapter) error {
	var t text
	err := template.Must(template.New("mpi-ext.h").Parse(extensionTemplate)).Execute(&t, map[string]any{
		"Notice": notice, "Constants": extensionConstants(),
		"Chapters": slices.DeleteFunc(slices.Clone(chapters), func(c spec.Chapter) bool { return !isExtension(c) }),
	})
	files["include/mpi-ext.h"] = t.Bytes()
	return err
}

// fortranExtensions writes mpif-ext.h, and the modules mpi_ext and mpi_ext_f08.
func fortranExtensions(files tree, bindings []binding) {
	var header, modules text
	header.line("! %s\n\n! mpigo's mpif-ext.h, for fixed and free source form.", notice)
	for _, c := range extensionConstants() {
		header.statements(integerConstant("", c.Name, c.Values[abi.Standard]))
	}
	files["include/mpif-ext.h"] = header.Bytes()

	modules.line("! %s\n\nmodule mpi_ext\n  implicit none\n\n  include 'mpif-ext.h'", notice)
	legacyInterfaces(&modules, bindings)
	modules.line("end module\n\nmodule mpi_ext_f08\n  use mpigo_shared, only: MPI_Comm, MPI_Group, MPI_Request\n  implicit none")
	fmt.Fprint(&modules, "  private :: MPI_Comm, MPI_Group, MPI_Request\n\n  include 'mpif-ext.h'\n")
	modernInterfaces(&modules, bindings)
	modules.line("end module")
	files["capi/fortran/mpi_ext.gen.f90"] = modules.Bytes()
}
