package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

func TestSmallMessagesMakeNoSystemCall(t *testing.T) {
	t.Parallel()
	run := job.Mpiexec(2, "sh", "-c", `exec strace -o "trace.$PMI_RANK" "$0"`, job.Compile(t, "tests/c/p2p/no_system_calls.c"))
	run.Dir = t.TempDir()
	run.Succeed(t)
	for _, name := range []string{"trace.0", "trace.1"} {
		trace, err := os.ReadFile(filepath.Join(run.Dir, name))
		_, rest, _ := strings.Cut(string(trace), "first mark")
		between, _, found := strings.Cut(rest, "second mark")
		if err != nil || !found || strings.Count(between, "\n") != 1 {
			t.Errorf("%s has these calls between the marks (%v):\n%s", name, err, between)
		}
	}
}
