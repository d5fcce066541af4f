package launch

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mpigo/tests/job"
)

func TestTheFirstDeathIsNamed(t *testing.T) {
	t.Parallel()
	program := fates(t)
	for _, c := range []struct {
		fate   string
		status int
		cause  string
	}{
		{"kill", 137, "was killed by SIGKILL"},
		{"crash", 139, "was killed by SIGSEGV"},
		{"abort", 7, "aborted the job with status 7"},
		{"leave", 1, "exited with status 0 without calling MPI_Finalize"},
		{"fail", 3, "exited with status 3 without calling MPI_Finalize"},
	} {
		job.Mpiexec(3, program, c.fate).Run(t).EndedWith(t, c.status, "3 ranks agree\n", "mpiexec: rank 2 on "+host+" "+c.cause)
	}
	job.Mpiexec(2, program, "late").Run(t).EndedWith(t, 5, "results written", "rank 1 on "+host+" exited with status 5")
	mpiexec("-n", "2", program, ":", "true").Run(t).EndedWith(t, 1, "rank 2 on "+host+" exited without calling MPI_Init")
	mpiexec("--timeout", "0.2", "-n", "2", program, "linger").Run(t).EndedWith(t, 124, "time limit of 200ms, with 2 of 2 ranks")
}

func TestNothingStays(t *testing.T) {
	t.Parallel()
	program := fates(t)
	for _, c := range []struct {
		victim string
		signal syscall.Signal
		status int
	}{
		{"mpiexec", syscall.SIGINT, 130},
		{"mpiexec", syscall.SIGTERM, 143},
		{"mpiexec", syscall.SIGKILL, -1},
		{"mpigo-agent", syscall.SIGKILL, 1},
		{"fates", syscall.SIGKILL, 137},
	} {
		t.Run(fmt.Sprint(c.victim, int(c.signal)), func(t *testing.T) {
			temporary := t.TempDir()
			r := start(t, "-n", "3", "-genv", "TMPDIR", temporary, "-wdir", temporary,
				"sh", "-c", `(setsid sh -c 'sleep 600 & wait' &); exec "$0" linger`, program)
			r.expect("agree\n")
			for pid, name := range r.processes() {
				if name == c.victim {
					syscall.Kill(pid, c.signal)
					break
				}
			}
			r.end().EndedWith(t, c.status)
			r.wantNothingLeft()
			if files, _ := os.ReadDir(temporary); len(files) > 0 {
				t.Errorf("left behind: %v", files)
			}
		})
	}
}

func TestSignalsReachRanks(t *testing.T) {
	t.Parallel()
	r := start(t, "sh", "-c", `trap 'echo checkpoint' USR1; trap 'echo stubborn' TERM; echo ready; while :; do sleep 0.05; done`)
	r.expect("ready\n")
	r.Process.Signal(syscall.SIGUSR1)
	r.expect("checkpoint\n")
	stopped := func(pid int) bool {
		stat, _ := os.ReadFile(procFile(pid, "stat"))
		return strings.Contains(string(stat), ") T ")
	}
	r.Process.Signal(syscall.SIGTSTP)
	if !eventually(func() bool {
		others := slices.DeleteFunc(slices.Collect(maps.Keys(r.processes())), func(pid int) bool { return pid == r.Process.Pid })
		return stopped(r.Process.Pid) && slices.ContainsFunc(others, stopped)
	}) {
		t.Errorf("the job did not stop: %v", r.processes())
	}
	r.Process.Signal(syscall.SIGCONT)
	r.Process.Signal(syscall.SIGTERM)
	r.expect("stubborn\n")
	r.Process.Signal(syscall.SIGTERM)
	r.end().EndedWith(t, 143, "ended by SIGTERM")
	r.wantNothingLeft()
}

func TestInterruptFromAScript(t *testing.T) {
	t.Parallel()
	const script = `mkfifo up; "$0" sh -c 'echo >up; exec sleep 600' & read line <up; kill -INT $!; wait $!`
	shell(script).Run(t).EndedWith(t, 130, "ended by SIGINT")
}

func TestAFilterMayFinish(t *testing.T) {
	t.Parallel()
	wantLines(t, mpiexec("sh", "-c", "(sleep 0.1; echo flushed) &").Succeed(t).Stdout, "flushed")
}

func TestOpenFileLimits(t *testing.T) {
	t.Parallel()
	program := fates(t)
	shell(`ulimit -Sn 32; "$0" -n 16 "$1" : sh -c 'ulimit -n; exec "$0"' "$1"`, program).Succeed(t).Shows(t, "17 ranks agree", "32\n")
	shell(`ulimit -n 40; "$0" -n 16 "$1"`, program).Run(t).EndedWith(t, 1, `raise it with "ulimit -n 72"`)
	shell(`ulimit -n 72; "$0" -n 16 "$1"`, program).Succeed(t)
}

func TestManyRanks(t *testing.T) {
	t.Parallel()
	job.Mpiexec(256, fates(t)).Succeed(t).Shows(t, "256 ranks agree")
}
