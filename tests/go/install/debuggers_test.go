package install

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

const debugged = "tests/c/install/debugged.c"

func TestGdb(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, debugged)
	// gdb 13 fails if any threaded program exits while it is still resuming the threads. This holds the exit until it has.
	const holdExit = "break exit if 0"
	r := job.Mpiexec(1, "gdb", "-nx", "-batch", "-ex", "break use_window_and_file", "-ex", "break add", "-ex", "run", "-ex", "backtrace",
		"-ex", "delete 1", "-ex", "continue", "-ex", "print *count", "-ex", "frame function main",
		"-ex", "delete", "-ex", holdExit, "-ex", "continue",
		program, ":", "-n", "1", program).Succeed(t)
	r.Shows(t, " main (argc=", "Breakpoint 2, add (", "$1 = 1\n", "ok\n", "exited normally")
	if output := r.Stdout + r.Stderr; strings.Contains(output, "received signal") || strings.Contains(output, "auto-load script") ||
		strings.Contains(output, "No frame") {
		t.Errorf("the library disturbed gdb:\n%s", output)
	}
}

func TestValgrind(t *testing.T) {
	t.Parallel()
	suppressions := filepath.Join(t.TempDir(), "valgrind.supp")
	text, err := exec.Command(job.Path("scripts/packaging/suppressions")).Output()
	if err := errors.Join(err, os.WriteFile(suppressions, text, 0o600)); err != nil {
		t.Fatal(err)
	}
	valgrind := []string{"valgrind", "-q", "--error-exitcode=9", "--leak-check=full",
		"--suppressions=" + suppressions, job.Compile(t, debugged)}
	for _, provider := range []string{"shm", "tcp"} {
		job.Mpiexec(2, valgrind...).With("MPIGO_PROVIDER="+provider).Succeed(t).Shows(t, "ok\n")
	}
	r := job.Mpiexec(2, append(valgrind, "overrun")...).Run(t)
	r.Shows(t, "Invalid read of size 4", "main (debugged.c:")
	if r.Status != 9 {
		t.Errorf("status %d, want Valgrind's 9", r.Status)
	}
}

func TestAddressSanitizer(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, debugged, "-fsanitize=address,undefined")
	if r := job.Mpiexec(2, program).Succeed(t); r.Stdout != "ok\n" || r.Stderr != "" {
		t.Errorf("a correct program printed:\n%s%s", r.Stdout, r.Stderr)
	}
	job.Mpiexec(2, program, "overrun").Run(t).Shows(t, "heap-buffer-overflow", "debugged.c:")

	preloaded := job.Mpiexec(2, job.CompileWith(t, "mpicc.mpich", debugged, "-fsanitize=address", "-Wno-stringop-overflow"))
	preloaded.Isolated = true
	preloaded.With("MPIGO_DEBUG=1").Succeed(t).Shows(t, "MPI startup(): mpigo", "ok\n")
}
