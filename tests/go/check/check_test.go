// Package check runs programs with mistakes under mpiexec --check.
package check

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mpigo/internal/check/finding"
	"mpigo/tests/job"
)

// A mistake is a case of a program under tests/c/mistakes, and the one kind of finding that it must give.
type mistake struct {
	name string
	kind *finding.Kind
	env  []string
}

var mistakes = map[string][]mistake{
	"messages": {
		{"types", finding.TypeMismatch, nil}, {"derived", finding.TypeMismatch, nil}, {"bytes", finding.TypeMismatch, nil},
		{"send_changed", finding.BufferModified, nil}, {"receive_changed", finding.BufferModified, nil},
		{"partition_changed", finding.BufferModified, nil}, {"partition_types", finding.TypeMismatch, nil},
		{"overlap", finding.BufferOverlap, nil}, {"overwritten", finding.BufferOverlap, nil},
		{"buffering", finding.NeedsBuffering, nil}, {"ready", finding.ReadySend, nil},
		{"pending", finding.PendingRequest, nil}, {"unreceived", finding.UnreceivedMessage, nil}, {"leak", finding.Leak, nil},
		{"race", finding.WildcardRace, nil}, {"unfinalized", finding.MissingFinalize, nil},
		{"failed", finding.FailedCall, nil}, {"stuck", finding.Deadlock, nil},
	},
	"collectives": {
		{"broadcast_types", finding.TypeMismatch, nil}, {"block_types", finding.TypeMismatch, nil}, {"operand_types", finding.TypeMismatch, nil},
		{"order", finding.CollectiveMismatch, nil}, {"early_return", finding.NeedsEarlyReturn, nil},
		{"operand_changed", finding.BufferModified, nil}, {"early_store", finding.BufferModified, []string{"FUNNELED=1"}},
		{"habit", finding.Habit, nil}, {"at_once", finding.ConcurrentCollectives, nil},
		{"funneled", finding.ThreadLevel, []string{"FUNNELED=1"}}, {"serialized", finding.ThreadLevel, []string{"SERIALIZED=1"}},
		{"beside_thread", finding.PossibleDeadlock, nil},
	},
	"windows": {
		{"between_fences", finding.RMAConflict, nil}, {"unflushed", finding.RMAConflict, nil}, {"exposure", finding.RMAConflict, nil},
		{"shared_locks", finding.PossibleConflict, nil}, {"target_type", finding.TypeMismatch, nil}, {"result_changed", finding.BufferModified, nil},
		{"assertion", finding.RMAAssertion, nil}, {"window_freed", finding.FreedMemory, nil},
	},
	"memory": {
		{"heap", finding.BufferOverrun, nil}, {"stack", finding.BufferOverrun, nil}, {"global", finding.BufferOverrun, nil},
		{"stack", finding.BufferOverrun, []string{"MPIGO_RESIDENT=0"}}, {"gathered", finding.BufferOverrun, nil},
		{"variable_type", finding.BufferType, nil}, {"pointer_type", finding.BufferType, nil},
		{"freed", finding.FreedMemory, nil}, {"returned", finding.FreedMemory, nil},
	},
}

const clean = "mpigo: check: 0 errors, 0 warnings, 0 notes\n"

func sourceOf(program string) string { return "tests/c/mistakes/" + program + ".c" }

func compile(t *testing.T, program string, flags ...string) string {
	return job.Compile(t, sourceOf(program), append([]string{"-O0", "-Wno-use-after-free", "-Wno-maybe-uninitialized"}, flags...)...)
}

// marked returns FILE:LINE for each line of a source that has a mark.
func marked(t *testing.T, source, mark string) (places []string) {
	text, err := os.ReadFile(job.Path(source))
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		if slices.Contains(strings.Fields(line), "@"+mark) {
			places = append(places, fmt.Sprintf("%s:%d", filepath.Base(source), i+1))
		}
	}
	if places == nil {
		t.Fatalf("no line of %s is marked @%s", source, mark)
	}
	return places
}

type location struct {
	PhysicalLocation struct {
		ArtifactLocation struct{ URI string }
		Region           struct{ StartLine int }
	}
}

type result struct {
	RuleID, Level               string
	OccurrenceCount             int
	Locations, RelatedLocations []location
}

func (r result) places() (places []string) {
	for _, l := range slices.Concat(r.Locations, r.RelatedLocations) {
		places = append(places, fmt.Sprintf("%s:%d", filepath.Base(l.PhysicalLocation.ArtifactLocation.URI), l.PhysicalLocation.Region.StartLine))
	}
	return places
}

// checked runs a job under the checker, and returns its findings as SARIF has them.
func checked(t *testing.T, ranks int, env []string, args ...string) (job.Result, []result) {
	path := filepath.Join(t.TempDir(), "findings.sarif")
	run := job.Mpiexec(ranks, append([]string{"--check-sarif", path}, args...)...).With("MPIGO_DEADLOCK_PATIENCE=800").With(env...).Run(t)
	var log struct{ Runs []struct{ Results []result } }
	text, _ := os.ReadFile(path)
	if err := json.Unmarshal(text, &log); err != nil {
		t.Fatalf("%v\n%s\n%s", err, text, run.Stderr)
	}
	return run, log.Runs[0].Results
}

func expectClean(t *testing.T, c job.Command) {
	t.Helper()
	if r := c.With("MPIGO_CHECK=1").Succeed(t); r.Stderr != clean {
		t.Errorf("%q is correct, but:\n%s", c.Args, r.Stderr)
	}
}

func TestEachMistakeAndItsLookAlike(t *testing.T) {
	for name, cases := range mistakes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := compile(t, name)
			expectClean(t, job.Mpiexec(3, program, "right"))
			expectClean(t, job.Mpiexec(3, program, "right").With("MPIGO_PROVIDER=tcp"))
			for _, m := range cases {
				t.Run(m.name, func(t *testing.T) {
					t.Parallel()
					if m.env != nil {
						expectClean(t, job.Mpiexec(3, program, "right", m.name).With(m.env...))
					}
					m.expect(t, program, marked(t, sourceOf(name), m.name))
				})
			}
		})
	}
}

func (m mistake) expect(t *testing.T, program string, places []string) {
	run, results := checked(t, 3, m.env, program, "wrong", m.name)
	if len(results) != 1 || results[0].RuleID != m.kind.Name || (run.Status != 0) != (m.kind.Level == finding.Error) {
		t.Fatalf("want one %s; got status %d and\n%s", m.kind.Name, run.Status, run.Stderr)
	}
	for _, place := range places {
		if !slices.Contains(results[0].places(), place) || !strings.Contains(run.Stderr, place) {
			t.Errorf("%s is not named in both %q and\n%s", place, results[0].places(), run.Stderr)
		}
	}
	if !m.kind.Told && m.kind != finding.MissingFinalize {
		run.Shows(t, m.kind.Advice, "rank 2 went on", "mpigo: check: ")
	}
}

func TestEveryKindHasACaseAndIsInTheManual(t *testing.T) {
	manual, _ := os.ReadFile(job.Path("docs/checking.md"))
	tested := map[*finding.Kind]bool{}
	for _, cases := range mistakes {
		for _, m := range cases {
			tested[m.kind] = true
		}
	}
	for _, kind := range finding.Kinds {
		if !tested[kind] || !strings.Contains(string(manual), "`"+kind.Name+"`") {
			t.Errorf("%s lacks a case, or its line in the manual", kind.Name)
		}
	}
}

func TestCountingAndSilencing(t *testing.T) {
	t.Parallel()
	program := compile(t, "messages")
	run, results := checked(t, 3, nil, program, "wrong", "types", "leak")
	run.Shows(t, "check: 1 error, 1 warning, 0 notes", "5 times, on rank 1", "3 times, on ranks 0-2")
	if strings.Count(run.Stderr, "[leak]") != 1 || len(results) != 2 || results[0].OccurrenceCount != 5 || results[1].Level != "warning" {
		t.Errorf("got %+v and\n%s", results, run.Stderr)
	}
	silenced := func(list string) job.Result {
		return job.Mpiexec(3, "--check-ignore", list, program, "wrong", "types", "leak").Run(t)
	}
	silenced("leak, type-mismatch:libother").Shows(t, "check: 1 error, 0 warnings, 0 notes; 3 silenced")
	if r := silenced("all:messages"); r.Status != 0 || r.Stderr != "mpigo: check: 0 errors, 0 warnings, 0 notes; 8 silenced\n" {
		t.Errorf("status %d\n%s", r.Status, r.Stderr)
	}
	silenced("leaks").Shows(t, "did you mean leak?")
	if r := job.Mpiexec(3, program, "wrong", "types", "leak").Succeed(t); r.Stderr != "" {
		t.Errorf("without --check:\n%s", r.Stderr)
	}
	job.Mpiexec(1, "env", "MPIGO_CHECK=0", program, "right", ":", "-n", "2", "env", "MPIGO_CHECK=1", program, "right").
		Run(t).Shows(t, "set it for all ranks or none")
}

func TestFindingsOutliveTheirCollector(t *testing.T) {
	t.Parallel()
	run, results := checked(t, 4, nil, "--with-ft", "ulfm", compile(t, "collector_dies"))
	run.Shows(t, "check: 3 errors, 0 warnings, 0 notes")
	if len(results) != 3 || run.Status == 0 || strings.Count(run.Stderr, "mpigo: check: ") != 1 {
		t.Errorf("status %d, %+v and\n%s", run.Status, results, run.Stderr)
	}
}

func TestOptimizedAndSanitizedPrograms(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"-O2", "-fno-optimize-sibling-calls", "-no-pie"}, {"-g0", "-fsanitize=address"}} {
		program := compile(t, "memory", flags...)
		env := []string{"ASAN_OPTIONS=detect_leaks=0"}
		expectClean(t, job.Mpiexec(3, program, "right").With(env...))
		for _, name := range []string{"heap", "stack", "global"} {
			if run, results := checked(t, 1, env, program, "wrong", name); len(results) != 1 || results[0].RuleID != finding.BufferOverrun.Name {
				t.Errorf("%s with %q:\n%s", name, flags, run.Stderr)
			}
		}
	}
}

func TestOtherLanguages(t *testing.T) {
	t.Parallel()
	const data = "tests/go/check/testdata/"
	goProgram := filepath.Join(t.TempDir(), "mistakes")
	job.Command{Args: []string{"go", "build", "-trimpath", "-o", goProgram, "."}, Dir: job.Path(data + "mistakes"), Env: []string{"CGO_ENABLED=0"}}.Succeed(t)
	for _, language := range []struct {
		mark, source string
		command      []string
		kinds        []string
	}{
		{"fortran", "mistakes.f90", []string{job.CompileWith(t, job.Path("build/bin/mpifort"), data+"mistakes.f90", "-O0")}, []string{"[buffer-overrun]", "[type-mismatch]"}},
		{"python", "mistakes.py", []string{"/usr/bin/python3", job.Path(data + "mistakes.py")}, []string{"[type-mismatch]"}},
		{"go", "mistakes/main.go", []string{goProgram}, []string{"[needs-buffering]", "[type-mismatch]"}},
	} {
		expectClean(t, job.Mpiexec(2, language.command...))
		run, results := checked(t, 2, nil, append(language.command, "wrong")...)
		run.Shows(t, append(marked(t, data+language.source, language.mark), language.kinds...)...)
		if run.Status != 1 || len(results) != len(language.kinds) {
			t.Errorf("%s: status %d\n%s", language.mark, run.Status, run.Stderr)
		}
	}
}

func TestMemoryDoesNotGrow(t *testing.T) {
	t.Parallel()
	const steps, mostKiB = 45000, 4096 // a record of 150 bytes for each step would be more
	run := job.Mpiexec(2, "--check", compile(t, "long_run"), strconv.Itoa(steps)).Succeed(t)
	run.Shows(t, fmt.Sprint(2*steps, " times"), "0 errors, 1 warning, 0 notes")
	reports := regexp.MustCompile(`grown (-?\d+)`).FindAllStringSubmatch(run.Stdout, -1)
	if reports == nil {
		t.Fatalf("no rank told of its memory:\n%s", run.Stdout)
	}
	for _, grown := range reports {
		if kib, _ := strconv.Atoi(grown[1]); kib > mostKiB {
			t.Errorf("a rank grew by %d KiB", kib)
		}
	}
}

func TestTheReadmesReport(t *testing.T) {
	t.Parallel()
	readme, _ := os.ReadFile(job.Path("README.md"))
	run, _ := checked(t, 4, nil, job.Compile(t, "examples/mistakes.c"))
	for line := range strings.Lines(run.Stderr) {
		// Any rank may be the first to find something, and a send may be matched before it is let go.
		if !strings.Contains(line, " rank") && !strings.Contains(string(readme), line) {
			t.Errorf("the README lacks %q", line)
		}
	}
	run.Shows(t, "check: 2 errors")
}
