// Package fortran runs the programs of tests/fortran, built with our mpifort and, by preload, with Debian's two MPIs'.
package fortran

import (
	"path/filepath"
	"slices"
	"testing"

	"mpigo/tests/job"
)

// A toolchain is an MPI's compiler wrappers.
type toolchain struct {
	name, fortran, c string
	flags            []string
	sections         bool // its mpi_f08 passes descriptors
}

var toolchains = []toolchain{
	{"ours", job.Path("build/bin/mpifort"), job.Path("build/bin/mpicc"), nil, true},
	{"mpich", "mpifort.mpich", "mpicc.mpich", []string{"-DMPICH_4"}, true},
	{"openmpi", "mpifort.openmpi", "mpicc.openmpi", []string{"-DBEFORE_MPI_4"}, false},
}

func (tc toolchain) run(t *testing.T, source string, flags ...string) {
	t.Helper()
	dir := t.TempDir()
	args := slices.Concat([]string{tc.fortran, "-g", "-O1", "-ffree-line-length-none", job.Path("tests/fortran/" + source), "-o", "program"}, tc.flags, flags)
	job.Command{Args: args, Dir: dir}.Succeed(t)
	command := job.Mpiexec(2, filepath.Join(dir, "program"))
	if tc.name != "ours" {
		command = command.With("LD_PRELOAD=" + job.Path("build/lib/libmpi.so"))
		command.Isolated = true
	}
	command.Succeed(t).Shows(t, "ok\n")
}

// interfaces holds the flags that choose each. Only mpif.h leaves buffers of different types to the compiler's mercy.
var interfaces = map[string][]string{
	"mpif.h":  {"-fallow-argument-mismatch", "-w"},
	"mpi":     {"-DUSE_MPI"},
	"mpi_f08": {"-DUSE_MPI_F08"},
}

func TestPrograms(t *testing.T) {
	for _, tc := range toolchains {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			tool := filepath.Join(t.TempDir(), "tool.o")
			job.Command{Args: []string{tc.c, "-c", "-Wall", "-Wextra", "-Werror", "-I" + job.Path("tests/c"),
				job.Path("tests/fortran/mixed_tool.c"), "-o", tool}}.Succeed(t)
			for name, flags := range interfaces {
				if tc.name == "ours" {
					flags = append([]string{"-Wall", "-Werror"}, flags...)
				}
				t.Run(name, func(t *testing.T) { tc.run(t, "everything.F90", flags...) })
				t.Run(name+" with C", func(t *testing.T) { tc.run(t, "mixed.F90", slices.Concat(flags, []string{tool})...) })
			}
			t.Run("fixed form", func(t *testing.T) { tc.run(t, "fixed_form.f") })
			t.Run("spawn", func(t *testing.T) { tc.run(t, "spawn.F90", interfaces["mpif.h"]...) })
			if tc.name == "ours" {
				for _, spelling := range []string{"-fno-underscoring", "-fsecond-underscore"} {
					t.Run(spelling, func(t *testing.T) { tc.run(t, "spellings.f90", spelling) })
				}
			}
			if tc.name == "mpich" {
				t.Run("wide integers", func(t *testing.T) { tc.run(t, "wide_integers.f90", "-fdefault-integer-8") })
			}
			if tc.sections {
				t.Run("sections", func(t *testing.T) { tc.run(t, "sections.F90") })
			}
		})
	}
}
