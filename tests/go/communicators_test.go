package tests

import (
	"testing"

	"mpigo/tests/job"
)

// These programs pass predefined callbacks, keys, weights, limits and codes, which differ in each ABI.
func TestCommunicatorsUnderVendorsABIs(t *testing.T) {
	for _, compiler := range []string{"mpicc.mpich", "mpicc.openmpi"} {
		for source, ranks := range map[string]int{"attr/caching.c": 2, "topo/topologies.c": 7} {
			t.Run(compiler+"/"+source, func(t *testing.T) {
				t.Parallel()
				program := job.CompileWith(t, compiler, "tests/c/"+source, "-Wno-deprecated-declarations")
				job.Mpiexec(ranks, program).With("LD_PRELOAD="+job.Path("build/lib/libmpi.so")).Succeed(t).Shows(t, "ok")
			})
		}
	}
}

func TestHeaderWrappersCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	job.Command{
		Args:  []string{job.Path("build/bin/mpicc"), "-DMPIGO_ABI_ONLY", "-fsyntax-only", "-x", "c", "-"},
		Stdin: "#include <mpi.h>\ntypedef long MPI_Fint;\nMPI_Fint MPI_Comm_c2f(MPI_Comm);\n",
	}.Succeed(t)
}
