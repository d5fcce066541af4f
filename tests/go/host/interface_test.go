package host

import (
	"regexp"
	"strings"
	"testing"

	"mpigo/capi/spec"
	"mpigo/tests/job"
)

func TestHeaderIsCleanInEveryDialect(t *testing.T) {
	t.Parallel()
	for _, dialect := range []string{"c89", "c99", "c11", "c17", "c2x", "c++98", "c++11", "c++17", "c++20"} {
		language, extra := "c", "-Wstrict-prototypes"
		if strings.Contains(dialect, "++") {
			language, extra = "c++", "-Wnon-virtual-dtor"
		}
		alone("cc", "-x", language, "-std="+dialect, "-pedantic-errors", "-Wall", "-Wextra", "-Wundef", "-Wshadow", "-Wconversion",
			"-Wredundant-decls", extra, "-Werror", "-fsyntax-only", "-I"+job.Path("build/include"), job.Path("tests/c/host/header_only.c")).Succeed(t)
	}
}

// otherExports gives the reason for each name that is not a weak MPI name over its strong profiling twin.
var otherExports = map[string]string{
	`ompi_\w+_f`:                      "Open MPI's mpi_f08 calls these in place of the entries of mpif.h",
	`pmpir_\w+_f08(ts)?(_large)?_`:    "MPICH's profiling names in mpi_f08",
	`mpigo_(places|statuses(_f08)?)_`: "the common blocks of our Fortran constants",
	`mpipriv[12c]_|mpifcmb[59a]_`:     "MPICH's common blocks",
	`mpi_fortran_\w+_`:                "Open MPI's common blocks",

	`P?MPIX_\w+|p?mpix_\w+|ompix_\w+_f|(QMPI|I_MPI|OMPI)_\w+`: "the vendors' extensions, which must not reach their libraries",

	`MPII_\w+|ompi_(cxx|errhandler)_\w+|ompi_op_set_cxx_callback|ompi_attr_create_keyval`: "what the vendors' C++ libraries call",
}

func reasonFor(name string) string {
	for pattern, reason := range otherExports {
		if regexp.MustCompile(`^(` + pattern + `)$`).MatchString(name) {
			return reason
		}
	}
	return ""
}

func TestExports(t *testing.T) {
	t.Parallel()
	type symbol struct{ address, kind string }
	exported := map[string]symbol{}
	for line := range strings.Lines(alone("nm", "-D", "--defined-only", job.Path("build/lib/libmpi.so")).Succeed(t).Stdout) {
		words := strings.Fields(line)
		exported[words[2]] = symbol{words[0], words[1]}
	}
	for name, s := range exported {
		switch {
		case regexp.MustCompile(`^p?mpi\w*[^_]$`).MatchString(name):
			t.Errorf("%s is exported, though a C program may have a function of that name", name)
		case strings.HasPrefix(name, "MPI_") && s.kind == "W" && exported["P"+name] == symbol{s.address, "T"}:
		case strings.HasPrefix(name, "mpi_") && s.kind == "W" && exported["p"+name] == symbol{s.address, "T"}:
		case strings.HasPrefix(strings.ToUpper(name), "PMPI_") && exported[name[1:]] == symbol{s.address, "W"}:
		case reasonFor(name) == "":
			t.Errorf("%s (%s) is exported without a reason", name, s.kind)
		}
	}
	chapters, err := spec.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, chapter := range chapters {
		for _, p := range chapter.Procedures {
			if exported[p.Name].kind != "W" {
				t.Errorf("%s is not exported", p.Name)
			}
		}
	}
}
