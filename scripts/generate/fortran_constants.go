package main

import (
	"fmt"
	"slices"
	"strings"

	"mpigo/capi/abi"
)

// What mpif.h shares with the modules suits fixed and free form alike: it starts in column 7 and ends by 72.
const margin = "      "

func (t *text) statements(lines string) {
	for line := range strings.Lines(lines) {
		t.line("%s%s", margin, strings.TrimSuffix(line, "\n"))
	}
}

func integerConstant(_, name string, value int) string {
	return fmt.Sprintf("integer, parameter :: %s = %d", name, value)
}

// commonDeclarations writes what all three interfaces have. capi/fortran/entries/sentinels.c knows the block's layout.
func commonDeclarations(t *text) {
	status := abi.StatusLayouts[abi.Standard]
	constant := func(name string, value int) { t.statements(integerConstant("", name, value)) }
	constant("MPI_VERSION", 5)
	constant("MPI_SUBVERSION", 0)
	constant("MPI_ABI_VERSION", 1)
	constant("MPI_ABI_SUBVERSION", 0)
	constant("MPI_INTEGER_KIND", 4)
	constant("MPI_ADDRESS_KIND", 8)
	constant("MPI_OFFSET_KIND", 8)
	constant("MPI_COUNT_KIND", 8)
	constant("MPI_STATUS_SIZE", int(status.Size/4))
	constant("MPI_SOURCE", int(status.Source/4+1))
	constant("MPI_TAG", int(status.Tag/4+1))
	constant("MPI_ERROR", int(status.Error/4+1))
	constants := slices.Clone(abi.Sizes)
	for _, family := range abi.Families {
		constants = append(constants, family.Constants...)
	}
	for _, c := range constants {
		value := c.Values[abi.Standard]
		if strings.HasPrefix(c.Name, "MPI_MAX_") {
			value-- // Fortran has no NUL
		}
		if value != abi.Absent && !strings.HasPrefix(c.Name, "MPI_T_") && !strings.HasPrefix(c.Name, "MPI_F_") {
			constant(c.Name, value)
		}
	}
	t.statements(fmt.Sprintf("integer(kind=8), parameter :: MPI_DISPLACEMENT_CURRENT = %d", abi.DisplacementCurrent.Values[abi.Standard]))
	t.statements(`integer(kind=4) :: MPI_BOTTOM, MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC
integer(kind=4) :: MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
integer(kind=4) :: MPI_ERRCODES_IGNORE(1)
character(len=4) :: MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1, 1)
common /mpigo_places/ MPI_BOTTOM, MPI_IN_PLACE
common /mpigo_places/ MPI_BUFFER_AUTOMATIC, MPI_UNWEIGHTED
common /mpigo_places/ MPI_WEIGHTS_EMPTY, MPI_ERRCODES_IGNORE
common /mpigo_places/ MPI_ARGV_NULL, MPI_ARGVS_NULL`)
}

func handleConstants(t *text, declare func(typ, name string, value int) string) {
	for _, typ := range abi.HandleTypes {
		for _, h := range typ.Handles {
			if h.Standard == abi.Absent {
				continue
			}
			t.statements(declare(typ.Name, h.Name, h.Standard))
			for _, synonym := range abi.Synonyms {
				if synonym[1] == h.Name {
					t.statements(declare(typ.Name, synonym[0], h.Standard))
				}
			}
		}
	}
}

// legacyDeclarations writes what mpif.h and the module mpi have, and mpi_f08 has otherwise.
func legacyDeclarations(t *text) {
	handleConstants(t, integerConstant)
	t.statements(`logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .false.
logical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .false.
integer(kind=4) :: MPI_STATUS_IGNORE(MPI_STATUS_SIZE)
integer(kind=4) :: MPI_STATUSES_IGNORE(MPI_STATUS_SIZE, 1)
common /mpigo_statuses/ MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE`)
	for _, s := range abi.Sentinels {
		if strings.HasSuffix(s.Type, "function *") {
			t.statements("external :: " + s.Name)
		}
	}
}

func includeFile() []byte {
	var t text
	t.line("! %s\n\n! mpigo's mpif.h, for fixed and free source form.", notice)
	commonDeclarations(&t)
	legacyDeclarations(&t)
	t.statements(`double precision, external :: MPI_WTIME, PMPI_WTIME
double precision, external :: MPI_WTICK, PMPI_WTICK
integer(kind=8), external :: MPI_AINT_ADD, PMPI_AINT_ADD
integer(kind=8), external :: MPI_AINT_DIFF, PMPI_AINT_DIFF`)
	return t.Bytes()
}

var comparisonOperators = [][2]string{{"==", "equal"}, {"/=", "unequal"}}

// sharedDeclarations writes the generated declarations of the module mpigo_shared.
func sharedDeclarations() []byte {
	var t text
	t.line("! %s\n", notice)
	commonDeclarations(&t)
	for _, typ := range abi.HandleTypes {
		t.line("\ntype, bind(c) :: %s\n  integer(kind=MPI_INTEGER_KIND) :: MPI_VAL\nend type", typ.Name)
		for _, operator := range comparisonOperators {
			t.line("interface operator(%s)\n  module procedure %s_%s\nend interface\nprivate :: %[2]s_%[3]s", operator[0], typ.Name, operator[1])
		}
	}
	return t.Bytes()
}

func comparisons() []byte {
	var t text
	t.line("! %s", notice)
	for _, typ := range abi.HandleTypes {
		for _, operator := range comparisonOperators {
			t.line("\nelemental logical function %s_%s(a, b) result(holds)\n  type(%[1]s), intent(in) :: a, b", typ.Name, operator[1])
			t.line("  holds = a%%MPI_VAL %s b%%MPI_VAL\nend function", operator[0])
		}
	}
	return t.Bytes()
}
