// Package host checks that a C program does not notice the Go runtime inside libmpi.so, and that the
// library's binary interface is what it claims. More programs in tests/c/host run by themselves.
package host

import (
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"mpigo/tests/job"
)

var preload = "LD_PRELOAD=" + job.Path("build/lib/libmpi.so")

func alone(args ...string) job.Command { return job.Command{Args: args} }

func TestEndings(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/host/endings.c")
	const killed, anyFailure = -1, -2
	for _, c := range []struct {
		how    string
		ranks  int // 0 for no launcher
		status int
		shows  []string
	}{
		{"fork-first", 0, 0, []string{"ok"}},
		{"call-in-child", 2, 0, []string{"ok", "rank 1: MPI_Barrier: called in a child forked after MPI started"}},
		{"setenv", 0, anyFailure, []string{"MPIGO_ABI", "standerd"}},
		{"abort-in-handler", 2, 42, []string{"last words", "rank 0: MPI_Abort was called with code 42"}},
		{"abort-between-calls", 0, 42, []string{"MPI_Abort was called with code 42"}},
		{"barrier-in-handler", 2, 1, []string{"MPI_Barrier: called from a signal handler that interrupted another MPI call"}},
		{"own-fault", 0, killed, nil},
		{"own-pipe", 0, killed, nil},
		{"library-pipe", 0, 42, nil},
		{"no-threads", 0, 1, []string{"mpigo: cannot start a thread", "ulimit -u"}},
		{"no-room", 0, 1, []string{"mpigo: ", "ulimit -v"}},
	} {
		t.Run(c.how, func(t *testing.T) {
			command := alone(program, c.how)
			if c.ranks > 0 {
				command = job.Mpiexec(c.ranks, program, c.how)
			}
			r := command.Run(t)
			if r.Status != c.status && (c.status != anyFailure || r.Status == 0) {
				t.Errorf("status %d, want %d\n%s%s", r.Status, c.status, r.Stdout, r.Stderr)
			}
			r.Shows(t, c.shows...)
			if strings.Contains(r.Stderr, "goroutine") {
				t.Errorf("Go's runtime spoke:\n%s", r.Stderr)
			}
		})
	}
	t.Run("trap", func(t *testing.T) {
		if runtime.GOARCH == "amd64" { // few other processors trap on arithmetic
			job.Mpiexec(2, program, "trap").Run(t).Shows(t, "SIGFPE (arithmetic error)", " MPI_Allreduce at ", " at endings.c:")
		}
	})
	t.Run("address space", func(t *testing.T) {
		limited := func(kib int) job.Command {
			return alone("sh", "-c", fmt.Sprintf("ulimit -v %d && exec $0", kib), program)
		}
		r := limited(500_000).Run(t)
		need := regexp.MustCompile(`MPI_Init: ulimit -v is 500000 KiB, but this program needs (\d+) KiB`).FindStringSubmatch(r.Stderr)
		if r.Status != 1 || need == nil {
			t.Fatalf("status %d\n%s", r.Status, r.Stderr)
		}
		const varies = 100 // as the stack does
		kib, _ := strconv.Atoi(need[1])
		limited(kib+varies).Succeed(t).Shows(t, "ok")
	})
}

func TestExceptionFromErrorHandler(t *testing.T) {
	t.Parallel()
	program := job.CompileWith(t, job.Path("build/bin/mpicxx"), "tests/c/host/throw_from_handler.cpp")
	job.Mpiexec(2, program).Succeed(t).Shows(t, "ok")
}

func TestExceptionFromCallback(t *testing.T) {
	t.Parallel()
	program := job.CompileWith(t, job.Path("build/bin/mpicxx"), "tests/c/host/throw_from_callback.cpp")
	for _, way := range job.WaysIn {
		r := alone(program).With(way...).Run(t)
		r.Shows(t, "mpigo: an exception")
		if r.Status != 1 {
			t.Errorf("status %d", r.Status)
		}
	}
}

func TestMainEndsWithPthreadExit(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/host/last_thread.c")
	for _, when := range []string{"first", "last", "itself"} {
		job.Mpiexec(2, program, when).Succeed(t).Shows(t, "ok\n", "worked on\n", "exit handler\n")
	}
}

func TestGprof(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/host/profiled.c", "-pg")
	run, report := alone(program), alone("gprof", "--brief", "--flat-profile", program)
	run.Dir = t.TempDir()
	report.Dir = run.Dir
	run.Succeed(t)
	if profile := report.Succeed(t).Stdout; !regexp.MustCompile(`(?m)^ *[1-9][\d.]+ .* 5 .* compute$`).MatchString(profile) {
		t.Errorf("the profile lacks the time and the five calls of compute:\n%s", profile)
	}
}

func TestGoVariablesAreForOthers(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/host/collector_with_traps.c")
	variables := []string{"GOMEMLIMIT=1KiB", "GOGC=1", "GODEBUG=gctrace=1,schedtrace=5000", "GOMAXPROCS=1", "GOTRACEBACK=crash"}
	alone(program).With("GOMEMLIMIT=nonsense").Succeed(t)
	r := job.Mpiexec(1, "sh", "-c", `$0 && env`, program).With("GOMEMLIMIT=1GiB", "GODEBUG=gctrace=1").Succeed(t)
	r.Shows(t, "\nGOMEMLIMIT=1GiB\n", "\nGODEBUG=gctrace=1\n")
	if r.Stderr != "" || strings.Contains(r.Stdout, "HELD") {
		t.Errorf("the launcher obeyed them, or left a trace:\n%s%s", r.Stdout, r.Stderr)
	}
	r = alone(program).With(variables...).Succeed(t)
	if r.Stderr != "" {
		t.Errorf("the library obeyed them:\n%s", r.Stderr)
	}
}

func TestLibraryKeepsItsOwnNames(t *testing.T) {
	t.Parallel()
	loader := job.CompileWith(t, "cc", "tests/c/host/loader.c", "-ldl")
	alone(loader, job.Compile(t, "tests/c/host/own_names.c", "-shared", "-fPIC")).With(preload).Succeed(t).Shows(t, "ok")
}

func TestPreloadedShellHasOneThread(t *testing.T) {
	t.Parallel()
	r := alone("sh", "-c", `grep -c libmpi /proc/$$/maps >/dev/null && grep Threads /proc/$$/status`).With(preload).Succeed(t)
	r.Shows(t, "Threads:\t1\n")
}

func TestConstructorCallsFirst(t *testing.T) {
	t.Parallel()
	loader := job.CompileWith(t, "cc", "tests/c/host/loader.c", "-ldl")
	t.Run("inside dlopen", func(t *testing.T) {
		library := job.Compile(t, "tests/c/host/constructor.c", "-shared", "-fPIC")
		job.Mpiexec(2, loader, library).Succeed(t).Shows(t, "ok")
	})
	t.Run("before ours", func(t *testing.T) {
		// Not linked with libmpi.so and listed after it, this library is initialised first.
		library := job.CompileWith(t, "cc", "tests/c/host/constructor.c", "-shared", "-fPIC", "-I"+job.Path("build/include"))
		alone(loader, library).With(preload+":"+library).Succeed(t).Shows(t, "ok")
	})
}
