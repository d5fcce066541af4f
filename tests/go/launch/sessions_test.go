package launch

import (
	"strings"
	"testing"

	"mpigo/tests/job"
)

func lateSessions(t *testing.T) string { return job.Compile(t, "tests/c/launch/late_sessions.c") }

func TestASessionWaitsOnlyForTheRanksThatItTalksTo(t *testing.T) {
	t.Parallel()
	program := lateSessions(t)
	for environment, near := range map[string][2]string{
		"":                                   {"3", "3"},
		"MPIGO_PROVIDER=tcp":                 {"1", "1"},
		"MPIGO_PROVIDER=ofi FI_PROVIDER=tcp": {"1", "1"},
		"MPIGO_FAKE_HOSTS=0,1":               {"2", "2"},
	} {
		run := func(ranks int, play string) job.Command {
			return job.Mpiexec(ranks, program, play).With(strings.Fields(environment)...)
		}
		run(5, "bystanders").Succeed(t).Shows(t, near[0]+" near\n")
		run(3, "alone first").Succeed(t).Shows(t, near[1]+" near\n")
		run(3, "beside Init").Succeed(t).Shows(t, near[1]+" near\n")
		run(3, "needed").Run(t).EndedWith(t, 1, "rank 0 on "+host+" exited without calling MPI_Init, while rank ")
	}
}

func TestSessionInitIsLocalUnderOtherLaunchers(t *testing.T) {
	t.Parallel()
	program := lateSessions(t)
	for _, launcher := range []string{"mpiexec.mpich -n 3", "mpiexec.openmpi --allow-run-as-root --oversubscribe -n 3"} {
		for _, play := range []string{"alone first", "beside Init"} {
			isolated(under(launcher, program, play)).Succeed(t).Shows(t, "3 near\n")
		}
	}
}

func TestADeadlockIsFoundAmongSessionsThatNeverAllMeet(t *testing.T) {
	t.Parallel()
	job.Mpiexec(4, lateSessions(t), "deadlock").With("MPIGO_DEADLOCK_PATIENCE=250").Run(t).EndedWith(t, 1, "deadlock")
}

func TestAScriptMayRunOneProgramAfterAnother(t *testing.T) {
	t.Parallel()
	r := job.Mpiexec(3, "sh", "-c", `"$0" && "$0"`, fates(t)).Succeed(t)
	if strings.Count(r.Stdout, "3 ranks agree") != 2 {
		t.Errorf("got %q", r.Stdout)
	}
}
