package preload

import (
	"path/filepath"
	"testing"

	"mpigo/tests/job"
)

func TestAVendorsProgramSurvivesADeath(t *testing.T) {
	t.Parallel()
	const source = "tests/c/preload/survive.c"
	programs := []string{job.CompileWith(t, "mpicc.mpich", source)}
	if header := job.Peer(t, "openmpi/include/mpi-ext.h"); header != "" { // Debian's Open MPI 4 lacks the extension
		lib := job.Peer(t, "openmpi/lib")
		programs = append(programs, job.CompileWith(t, "cc", source, "-I"+filepath.Dir(header), "-L"+lib, "-Wl,-rpath,"+lib+",--allow-shlib-undefined", "-lmpi"))
	}
	for _, program := range programs {
		preloaded(3, "--with-ft", "ulfm", program).Succeed(t).Shows(t, "ok\nok\n")
	}
}
