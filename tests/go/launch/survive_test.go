package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

func surviving(ranks int, args ...string) job.Command {
	return job.Mpiexec(ranks, append([]string{"--with-ft", "ulfm"}, args...)...)
}

func wantSurvivors(t *testing.T, c job.Command, survivors int) job.Result {
	t.Helper()
	r := c.Succeed(t)
	if strings.Count(r.Stdout, "ok\n") != survivors {
		t.Errorf("%q: want %d survivors:\n%s%s", c.Args, survivors, r.Stdout, r.Stderr)
	}
	return r
}

func TestAJobSurvivesADeath(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/survive/deaths.c")
	for _, provider := range []string{"shm", "tcp", "ofi"} {
		for _, name := range []string{"messages", "revocation", "two_groups", "window", "file", "temporary_file", "accepting", "connecting"} {
			t.Run(provider+" "+name, func(t *testing.T) {
				r := wantSurvivors(t, surviving(4, program, name).With("MPIGO_PROVIDER="+provider, "FI_PROVIDER=tcp"), 3)
				r.Shows(t, "mpiexec: rank 3 on "+host+" was killed by SIGKILL", "the job goes on without it")
			})
		}
	}
	t.Run("without the option", func(t *testing.T) {
		job.Mpiexec(4, program, "revocation").Run(t).EndedWith(t, 137, "rank 3 on "+host+" was killed")
	})
	t.Run("host", func(t *testing.T) {
		wantSurvivors(t, surviving(4, "-launcher", "fork", "-hosts", "a:2,b:2", program, "host"), 2).Shows(t, "lost host b")
	})
	t.Run("spawn", func(t *testing.T) { wantSurvivors(t, surviving(4, program, "spawn"), 4) })
	t.Run("deadlock", func(t *testing.T) {
		surviving(4, program, "deadlock").With("MPIGO_DEADLOCK_PATIENCE=250").Run(t).EndedWith(t, 1, "deadlock", "rank 0 -> 1 -> 2 -> 0")
	})
	t.Run("trace", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "trace.json")
		wantSurvivors(t, surviving(4, program, "revocation").With("MPIGO_TRACE="+path), 3)
		trace, _ := os.ReadFile(path)
		job.Result{Stdout: string(trace)}.Shows(t, `"state":"complete"`, "MPIX_Comm_ishrink", `"rank 3"`)
	})
	t.Run("Hydra", func(t *testing.T) { // which ends the job in any case for a rank that a signal has killed
		wantSurvivors(t, isolated(job.Command{Args: []string{"sh", "-c", `DIE_BY_EXIT=1 mpiexec.mpich -disable-auto-cleanup -n 4 "$0" messages; true`, program}}), 3)
	})
}

func TestAJobSurvivesAHostThatIsCutOff(t *testing.T) {
	if !inside(t, "with-three-hosts") {
		return
	}
	r := start(t, "--with-ft", "ulfm", "-launcher-exec", "ssh -F /run/hosts/config", "--host-timeout", "3", "-hosts", "ant,cat,bee:2",
		"-genv", "CUT", "nsenter -t 1 -n ip link set bee down", job.Compile(t, "tests/c/survive/deaths.c"), "cut")
	r.end().EndedWith(t, 0, "ok\nok\n", "lost host bee: no answer for 3s")
	r.wantNothingLeft()
}

func TestAJobWithNoSurvivorFails(t *testing.T) {
	t.Parallel()
	surviving(2, "sh", "-c", "kill -9 $$").Run(t).EndedWith(t, 137, "no rank has survived")
}

func TestFortranSurvivesADeath(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"-DF08", "-UF08"} {
		wantSurvivors(t, surviving(3, job.CompileWith(t, job.Path("build/bin/mpifort"), "tests/fortran/survive.F90", flag)), 2)
	}
}

func TestTheExampleSolverLosesARankAndGetsTheSameAnswer(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "examples/survivor.c")
	undisturbed := job.Mpiexec(4, program, "spare all").Succeed(t)
	undisturbed.Shows(t, "after 200 steps")
	surviving(4, program).Succeed(t).Shows(t, "replacing rank 1, and going back to step 120\n", undisturbed.Stdout)
}
