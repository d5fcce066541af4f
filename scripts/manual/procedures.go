package main

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"mpigo/capi/spec"
)

func (m manual) addProcedures() error {
	chapters, err := spec.Load()
	if err != nil {
		return err
	}
	fortran, err := fortranInterfaces()
	if err != nil {
		return err
	}
	for _, chapter := range chapters {
		var names []string
		forms := map[string][]*spec.Procedure{} // a procedure and its large-count twin share a page
		for _, p := range chapter.Procedures {
			name := strings.TrimSuffix(p.Name, "_c")
			switch {
			case p.Has(spec.Removed):
				continue
			case forms[name] != nil:
				m.alias(p.Name, name, 3)
			default:
				name = p.Name
				names = append(names, name)
			}
			forms[name] = append(forms[name], p)
		}
		for i, name := range names {
			p := m.add(name, 3, firstSentence(forms[name][0].Summary))
			p.synopsis(forms[name], fortran)
			p.describe(forms[name][0])
			// The table keeps related procedures together.
			if near := slices.Concat(names[max(0, i-4):i], names[i+1:min(len(names), i+5)]); len(near) > 0 {
				p.seeAlso(3, near)
			}
		}
	}
	return nil
}

func firstSentence(summary string) string {
	first, _, _ := strings.Cut(strings.TrimSuffix(summary, "."), ". ")
	return strings.ToLower(first[:1]) + first[1:]
}

var interfaceBody = regexp.MustCompile(`(?s)\n  (subroutine|function) (MPIX?_\w+?)_f08(?:ts)?(\(.*?)\n  end `)

// fortranInterfaces returns each procedure as the module mpi_f08 declares it.
func fortranInterfaces() (map[string]string, error) {
	module, err := os.ReadFile("capi/fortran/mpi_f08.gen.f90")
	extensions, extensionsErr := os.ReadFile("capi/fortran/mpi_ext.gen.f90")
	interfaces := map[string]string{}
	for _, match := range interfaceBody.FindAllStringSubmatch(string(module)+string(extensions), -1) {
		interfaces[match[2]] = match[1] + " " + strings.TrimSuffix(match[2], "_c") + strings.Replace(match[3], "\n    import", "", 1)
	}
	return interfaces, cmp.Or(err, extensionsErr)
}

func (p *page) synopsis(forms []*spec.Procedure, fortran map[string]string) {
	c, f08 := []string{"#include <mpi.h>"}, []string{"use mpi_f08"}
	if forms[0].Has(spec.Extension) {
		c, f08 = []string{"#include <mpi-ext.h>"}, []string{"use mpi_f08\nuse mpi_ext_f08"}
	}
	for _, form := range forms {
		c = append(c, wrap(form.Prototype("")+";"))
		if declaration, ok := fortran[form.Name]; ok {
			f08 = append(f08, declaration)
		}
	}
	p.section("SYNOPSIS")
	p.verbatim(strings.Join(c, "\n\n"))
	if len(f08) > 1 {
		p.section("FORTRAN")
		p.verbatim(strings.Join(f08, "\n\n"))
	}
}

// wrap breaks a prototype between its parameters.
func wrap(prototype string) string {
	const width = 70
	lines := []string{""}
	for piece := range strings.SplitAfterSeq(prototype, ", ") {
		if last := lines[len(lines)-1]; last != "" && len(last)+len(piece) > width {
			lines = append(lines, "    ")
		}
		lines[len(lines)-1] += piece
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), " \n", "\n")
}

func (p *page) describe(procedure *spec.Procedure) {
	p.section("DESCRIPTION")
	p.text(procedure.Summary)
	if procedure.Has(spec.Deprecated) {
		p.text("The standard deprecates it.")
	}
	if len(procedure.Params) > 0 {
		p.section("PARAMETERS")
	}
	for _, param := range procedure.Params {
		p.item(param.Name, meaningOf(param))
	}
	if procedure.Returns != nil {
		return
	}
	p.section("RETURN VALUE")
	switch {
	case procedure.Has(spec.Tool):
		p.text("MPI_SUCCESS, or an error code. No error handler is called.")
	case strings.HasPrefix(procedure.Name, "MPI_File_"):
		p.text("MPI_SUCCESS, or an error code that MPI_Error_string explains. The file's error handler is called first; by default it returns.")
	default:
		p.text("MPI_SUCCESS, or an error code that MPI_Error_string explains. The error handler is called first; by default it prints the cause and ends the job.")
	}
}

var directions = map[spec.Direction]string{
	spec.In: "Input", spec.Out: "Output", spec.InOut: "Input and output", spec.Freed: "Input, and set to the null handle",
}

// meanings has the kinds whose names do not say enough.
var meanings = map[string]string{
	"int": "integer", "bigcount": "count", "count": "count of items", "displ": "displacement", "bytes": "number of bytes",
	"aint": "integer as wide as an address", "offset": "offset or size in a file", "index": "index into the requests",
	"keyval": "attribute key", "errorcode": "error code", "logical": "truth value", "pointer": "value as wide as a pointer",
	"threadlevel": "MPI_THREAD_ level", "order": "MPI_ORDER_C or MPI_ORDER_FORTRAN", "distribution": "MPI_DISTRIBUTE_ constant",
	"combiner": "MPI_COMBINER_ constant", "typeclass": "MPI_TYPECLASS_ constant", "splittype": "MPI_COMM_TYPE_ constant",
	"comparison": "MPI_IDENT, MPI_CONGRUENT, MPI_SIMILAR or MPI_UNEQUAL", "topology": "MPI_CART, MPI_GRAPH, MPI_DIST_GRAPH or MPI_UNDEFINED",
	"assertion": "0, or MPI_MODE_NO constants or-ed together", "locktype": "MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE",
	"filemode": "MPI_MODE_ constants or-ed together", "whence": "MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END",
	"comm": "communicator", "op": "reduction operation", "info": "info object", "errhandler": "error handler", "win": "window",
	"argc": "address of main's argument count, or NULL", "argv": "address of main's arguments, or NULL",
	"stringlists": "lists of strings", "ranges": "triples of first rank, last rank and stride",
}

func meaningOf(param spec.Param) string {
	meaning := cmp.Or(meanings[param.Kind.Name], strings.ReplaceAll(param.Kind.Name, "_", " "))
	if param.Kind.Form == spec.Callback {
		meaning = "function"
	}
	if param.Array {
		meaning = "array; each element: " + meaning
	}
	return directions[param.Direction] + ": " + meaning + "."
}
