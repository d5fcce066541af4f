package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mpigo/tests/job"
)

func family(t *testing.T) string { return job.Compile(t, "tests/c/launch/family.c") }

func TestAWrapperMayCloseDescriptors(t *testing.T) {
	t.Parallel()
	const twice = `import os, subprocess, sys; subprocess.run(sys.argv[1:], check=True); sys.exit(os.system(sys.argv[1]))`
	wantLines(t, job.Mpiexec(2, python, "-c", twice, family(t)).Succeed(t).Stdout, slices.Repeat([]string{"a job of 2"}, 4)...)
	job.Mpiexec(2, python, "-c", twice, fates(t), "abort").Run(t).EndedWith(t, 7, "aborted the job")
}

func TestAProgramThatARankStartsIsAJobOfItsOwn(t *testing.T) {
	t.Parallel()
	program := family(t)
	want := append(slices.Repeat([]string{"a job of 1"}, 4), "a job of 2", "a job of 2")
	for _, launcher := range []string{
		launcher + " -n 2",
		"mpiexec.mpich -n 2",
		"mpiexec.mpich -pmi-port -n 2",
		"mpiexec.openmpi --allow-run-as-root --oversubscribe -n 2",
	} {
		wantLines(t, isolated(under(launcher, program, program)).Succeed(t).Stdout, want...)
	}
	wantLines(t, job.Mpiexec(2, program, "setsid -f "+program+" | cat").Succeed(t).Stdout, want...)
}

func TestARankMayStartALauncher(t *testing.T) {
	t.Parallel()
	program := family(t)
	for _, inner := range []string{launcher, "mpiexec.mpich", "mpiexec.mpich -pmi-port"} {
		r := isolated(job.Mpiexec(1, program, inner+" -n 2 "+program)).Succeed(t)
		wantLines(t, r.Stdout, append(slices.Repeat([]string{"a job of 2"}, 4), "a job of 1")...)
	}
}

func TestRanksMayWriteTheirCheckpoint(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/launch/checkpoint.c")
	for name, args := range map[string][]string{
		"alone":                     {program, "6"},
		"behind a script that dies": {"sh", "-c", `"$0" 1; exit`, program},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := start(t, append([]string{"-n", "2"}, args...)...)
			r.expect("running\n")
			r.Process.Signal(syscall.SIGTERM)
			r.end().EndedWith(t, 143, "saved\n", "ended by SIGTERM")
		})
	}
	r := start(t, "-n", "2", "sh", "-c", `"$0" 600; exit`, program)
	r.expect("running\n")
	r.Process.Signal(syscall.SIGTERM)
	r.expect("warned\n")
	r.Process.Signal(syscall.SIGTERM)
	r.end().EndedWith(t, 143)
	r.wantNothingLeft()
}

func TestSurvivorsOverANetworkFinishTheirWork(t *testing.T) {
	t.Parallel()
	args := []string{"-n", "3", "-genv", "MPIGO_PROVIDER", "tcp", "-genv", "MPIGO_NETWORK_TIMEOUT", "2", job.Compile(t, "tests/c/launch/survivor.c")}
	r := start(t, append(args, "warned")...)
	r.expect("running\n")
	r.Process.Signal(syscall.SIGTERM)
	r.end().EndedWith(t, 143, "saved\n")
	for _, provider := range []string{"shm", "tcp"} {
		args[4] = provider
		mpiexec(append([]string{"-disable-auto-cleanup"}, args...)...).Succeed(t).Shows(t, "saved\n", "exited with status 3")
		mpiexec(append([]string{"--rtos", "error-nonzero-status=false"}, args...)...).Run(t).EndedWith(t, 3, "saved\n", "exited with status 3")
	}
}

func TestGraceAlsoFollowsTheTimeLimit(t *testing.T) {
	t.Parallel()
	mpiexec("--timeout", "2", "--grace", "60", "sh", "-c", `trap 'sleep 2; echo saved; exit' TERM; while :; do sleep 0.1; done`).Run(t).EndedWith(t, 124, "saved\n")
}

func TestOneProgramMayGetLessOfTheEnvironment(t *testing.T) {
	t.Parallel()
	show := []string{"/bin/sh", "-c", `echo "$PMI_RANK:$A:$B:$C"`}
	args := slices.Concat([]string{"-x", "C", "-envnone"}, show, []string{":", "-envlist", "B"}, show, []string{":"}, show)
	mpiexec(args...).With("A=1", "B=2", "C=3").Succeed(t).Shows(t, "0:::3\n", "1::2:3\n", "2:1:2:3\n")
}

func TestADetachedHelperOutlivesAGoodJob(t *testing.T) {
	t.Parallel()
	program := family(t)
	for _, detach := range []string{"setsid -f sh helper >/dev/null 2>&1", "nohup sh helper >/dev/null 2>&1 &"} {
		c := job.Mpiexec(1, "sh", "-c", `"$0" && `+"{ "+detach+"\n}", program)
		c.Dir = t.TempDir()
		helper := "for i in $(seq 600); do [ -e over ] || sleep 0.1; done; " + program + " >result"
		os.WriteFile(filepath.Join(c.Dir, "helper"), []byte(helper), 0o666)
		c.Succeed(t)
		os.WriteFile(filepath.Join(c.Dir, "over"), nil, 0o666)
		if !eventually(func() bool {
			result, _ := os.ReadFile(filepath.Join(c.Dir, "result"))
			return strings.TrimSpace(string(result)) == "a job of 1"
		}) {
			t.Errorf("the helper of %q did not finish", detach)
		}
	}
	failed := start(t, "sh", "-c", "setsid -f sleep 600 >/dev/null 2>&1; exit 3")
	failed.end().EndedWith(t, 3)
	failed.wantNothingLeft()
	attached := start(t, "sh", "-c", "sleep 600 &")
	attached.end().EndedWith(t, 0)
	attached.wantNothingLeft()
}
