package api

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"mpigo/tests/job"
)

// buildAsAUser builds a Go example in a module of its own, as docs/go.md says to.
func buildAsAUser(t *testing.T, example string, env ...string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(job.Path(example))); err != nil {
		t.Fatal(err)
	}
	const steps = `go mod init example.com/solver && go mod edit -require mpigo@v0.0.0 -replace mpigo="$0" && go build -mod=mod -trimpath`
	job.Command{Args: []string{"sh", "-c", steps, job.Path(".")}, Dir: dir, Limit: 5 * time.Minute}.With("CGO_ENABLED=0").With(env...).Succeed(t)
	return filepath.Join(dir, "solver")
}

func TestHeatExample(t *testing.T) {
	t.Parallel()
	program := buildAsAUser(t, "examples/heat")
	peak := 1000.0 // times C(400, 200) / 4^200; the cold ends are too far off to show
	for k := 1.0; k <= 200; k++ {
		peak *= (2*k - 1) / (2 * k)
	}
	want := fmt.Sprintf("after 200 steps cell 40 is the hottest, at %.3f\n", peak)
	job.Command{Args: []string{program}}.Succeed(t).Shows(t, want)
	job.Mpiexec(3, program).Succeed(t).Shows(t, want)
	job.Mpiexec(7, program).With("MPIGO_PROVIDER=tcp").Succeed(t).Shows(t, want)
	if r := job.Mpiexec(2, program).With("MPIGO_PROVIDER=tpc").Run(t); r.Status == 0 {
		t.Errorf("a bad setting was let through:\n%s%s", r.Stdout, r.Stderr)
	}
}

func TestThreeLanguagesInOneJob(t *testing.T) {
	t.Parallel()
	golang, c := buildAsAUser(t, "examples/mixed/go"), job.Compile(t, "examples/mixed/rank.c")
	fortran := job.CompileWith(t, job.Path("build/bin/mpifort"), "examples/mixed/rank.f90")
	job.Mpiexec(1, golang, ":", "-n", "1", c, ":", "-n", "1", fortran).Succeed(t).
		Shows(t, "Go got back {Hops:3 Weight:3.25}, and the ranks add up to 3\n")
}

func TestMainEndsTheJobOnAnError(t *testing.T) {
	t.Parallel()
	r := job.Mpiexec(1, buildAsAUser(t, "examples/mixed/go")).Run(t)
	r.Shows(t, "mpigo: rank 0: destination 1 is not among")
	if r.Status != 1 {
		t.Errorf("status %d, want 1", r.Status)
	}
}

// Users copy the examples, and may have stricter flags than the tests that run them.
func TestCExamplesAreStandardC(t *testing.T) {
	t.Parallel()
	sources, _ := filepath.Glob(job.Path("examples/*.c"))
	if len(sources) == 0 {
		t.Fatal("there are no examples")
	}
	strict := []string{job.Path("build/bin/mpicc"), "-std=gnu11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"}
	job.Command{Args: append(strict, sources...)}.Succeed(t)
}

func TestGoRanksWithLibfabricAndPMIx(t *testing.T) {
	t.Parallel()
	program := buildAsAUser(t, "tests/go/api/testdata/fabric", "CGO_ENABLED=1")
	launch := job.Command{Args: []string{"mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "2", program}, Isolated: true}
	launch.With("MPIGO_PROVIDER=ofi", "FI_PROVIDER=tcp", "MPIGO_PROVIDER_LOG=info").Succeed(t).Shows(t, "ranks: 2 <nil> <nil>", "opened ofi")
}
