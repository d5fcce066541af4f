package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mpigo/tests/job"
)

func TestSmallMessagesMakeNoSystemCall(t *testing.T) {
	t.Parallel()
	run := job.Mpiexec(2, "sh", "-c", `exec strace -ttt -o "trace.$PMI_RANK" "$0"`, job.Compile(t, "tests/c/p2p/no_system_calls.c"))
	run.Dir = t.TempDir()
	run.Succeed(t)
	for _, name := range []string{"trace.0", "trace.1"} {
		trace, err := os.ReadFile(filepath.Join(run.Dir, name))
		marks := betweenMarks.FindStringSubmatch(string(trace))
		if marks == nil {
			t.Fatalf("%s lacks the marks (%v)", name, err)
		}
		began, _ := strconv.ParseFloat(marks[1], 64)
		ended, _ := strconv.ParseFloat(marks[3], 64)
		// Whatever the traffic, Go's monitor looks at the rank ten times a second, and the next call may have to wake it and wait.
		// So may the call after each absence of 8 ms, which a busy machine imposes. That one also takes the gate back from
		// background progress, with a fence, and wakes it through its eventfd.
		calls, absences := marks[2], (ended-began)/0.008
		futexes, fences, wakes := strings.Count(calls, " futex("), strings.Count(calls, " membarrier("), len(eventWrite.FindAllString(calls, -1))
		if strings.Count(calls, "\n") != futexes+fences+wakes || futexes > 2*int(1+10*(ended-began)+absences) || max(fences, wakes) > int(absences) {
			t.Errorf("%s has these calls between the marks:\n%s", name, calls)
		}
	}
}

var betweenMarks = regexp.MustCompile(`(?m)^(\S+) .*first mark.*\n((?:.*\n)*)(\S+) .*second mark`)

var eventWrite = regexp.MustCompile(` write\(\d+, "\\1(\\0){7}", 8\)`)
