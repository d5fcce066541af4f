package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// python is Debian's, which has the packages.
const python = "/usr/bin/python3"

var redirect = "LD_AUDIT=" + job.Path("build/lib/mpigo/redirect.so")

// Each rank writes its line in one piece, since Hydra mixes the pieces of different ranks.
func TestPythonAndRNeedNoOption(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{
		{python, "-c", `from mpi4py import MPI; import os; os.write(1, b"size %d\n" % MPI.COMM_WORLD.allreduce(1))`},
		{"Rscript", "-e", `library(Rmpi); cat(paste0("size ", mpi.allreduce(1L, type=1, comm=0), "\n")); mpi.quit()`},
	} {
		for _, launcher := range []string{launcher + " -n 3", "env " + redirect + " mpiexec.mpich -n 3"} {
			isolated(under(launcher, args...).With("MPIGO_DEBUG=1")).Succeed(t).Shows(t, "MPI startup(): mpigo", "size 3\n")
		}
	}
}

func TestALibraryOpenedByName(t *testing.T) {
	t.Parallel()
	const script = `
import ctypes, sys
mpi = ctypes.CDLL(sys.argv[1])
world = ctypes.byref(ctypes.c_char.in_dll(mpi, "ompi_mpi_comm_world")) if hasattr(mpi, "ompi_mpi_comm_world") else 0x44000000
size = ctypes.c_int()
mpi.MPI_Init(None, None)
mpi.MPI_Comm_size(world, ctypes.byref(size))
print("size", size.value)
mpi.MPI_Finalize()`
	paths, _ := filepath.Glob("/usr/lib/*/libmpi.so.40.*")
	for _, name := range []string{"libmpi.so.40", "libmpi.so.12", "libmpich.so", paths[0]} {
		for _, option := range []string{"--", "--preload"} {
			r := isolated(job.Mpiexec(2, option, python, "-c", script, name).With("MPIGO_DEBUG=1")).Succeed(t)
			r.Shows(t, "MPI startup(): mpigo", "size 2\n")
		}
	}
}

// The wheels of mpi4py have a module for MPICH and one for Open MPI. They choose by the first library that they can open.
func TestAProbeFindsAVendorsInterface(t *testing.T) {
	t.Parallel()
	const script = `
import ctypes
for name in [None] + [folder + "libmpi.so" + version for folder in ("/no/lib/", "") for version in ("", ".12", ".40")]:
    try:
        major = ctypes.c_int()
        ctypes.CDLL(name).MPI_Abi_get_version(ctypes.byref(major), ctypes.byref(ctypes.c_int()))
    except (OSError, AttributeError):
        continue
    print(major.value)
    break`
	for _, folders := range []string{"", job.Path("build/lib")} {
		wantLines(t, mpiexec(python, "-c", script).With("LD_LIBRARY_PATH="+folders).Succeed(t).Stdout, "-1")
	}
	wantLines(t, mpiexec("--preload", "printenv", "MPI4PY_MPIABI").Succeed(t).Stdout, "mpich")
}

func TestAProgramWithoutMPIIsUnaffected(t *testing.T) {
	t.Parallel()
	stubs := job.CompileWith(t, "cc", "tests/c/launch/serial.c", "-shared", "-fPIC")
	program := job.CompileWith(t, "cc", "tests/c/launch/serial.c", "-DPROGRAM", stubs)
	for _, c := range []job.Command{mpiexec(program, "you"), mpiexec("sh", "-c", program+" you")} {
		if r := c.Succeed(t); r.Stdout != "the stub says 42 to you\n" || r.Stderr != "" {
			t.Errorf("%q printed %q and %q", c.Args, r.Stdout, r.Stderr)
		}
	}
}

func TestPythonPrintsAtOnce(t *testing.T) {
	t.Parallel()
	r := start(t, python, "-c", `print("ready"); import os; os.read(0, 1); print("last words"); os.abort()`)
	r.expect("ready\n")
	r.input.Close()
	r.end().EndedWith(t, 134, "last words\n")
}

func TestReportsGetPastRedirection(t *testing.T) {
	t.Parallel()
	test := filepath.Join(t.TempDir(), "test_abort.py")
	os.WriteFile(test, []byte("from mpi4py import MPI\ndef test_abort():\n    MPI.COMM_WORLD.Abort(3)\n"), 0o666)
	program := fates(t)
	const aborted = "MPI_Abort was called"
	for _, c := range []struct {
		job.Command
		text string
	}{
		{mpiexec(python, "-m", "pytest", test), aborted},
		{shell(python + " -m pytest " + test + "; exit").With(redirect), aborted},
		{mpiexec("sh", "-c", program+" abort 2>/dev/null"), aborted},
		{mpiexec("sh", "-c", program+" abort 2>&1"), aborted},
		{mpiexec("sh", "-c", program+" crash 2>/dev/null"), "at fates.c:"},
	} {
		if r := isolated(c.Command).Run(t); strings.Count(r.Stdout+r.Stderr, c.text) != 1 {
			t.Errorf("%q did not show %q once:\n%s%s", c.Args, c.text, r.Stdout, r.Stderr)
		}
	}
}
