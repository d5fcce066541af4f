package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mpigo/tests/job"
)

func TestSmallMessagesMakeNoSystemCall(t *testing.T) {
	t.Parallel()
	run := job.Mpiexec(2, "sh", "-c", `exec strace -o "trace.$PMI_RANK" "$0"`, job.Compile(t, "tests/c/p2p/no_system_calls.c"))
	run.Dir = t.TempDir()
	began := time.Now()
	run.Succeed(t)
	// Whatever the traffic, Go's monitor looks at the rank ten times a second, and the next call may have to wake it and wait.
	monitorCalls := 2 * int(1+time.Since(began)/(100*time.Millisecond))
	for _, name := range []string{"trace.0", "trace.1"} {
		trace, err := os.ReadFile(filepath.Join(run.Dir, name))
		_, rest, _ := strings.Cut(string(trace), "first mark")
		between, _, found := strings.Cut(rest, "second mark")
		futexes := strings.Count(between, "\nfutex(")
		if err != nil || !found || strings.Count(between, "\n") != 1+futexes || futexes > monitorCalls {
			t.Errorf("%s has these calls between the marks (%v):\n%s", name, err, between)
		}
	}
}
