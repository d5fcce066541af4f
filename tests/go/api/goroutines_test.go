package api

import (
	"testing"

	"mpigo/tests/job"
)

func TestGoroutinesInRealJobs(t *testing.T) {
	t.Parallel()
	program := buildAsAUser(t, "tests/go/api/testdata/goroutines")
	play := func(scene string) job.Command {
		return job.Mpiexec(2, program, scene).With("MPIGO_DEADLOCK_PATIENCE=250")
	}
	play("facing").Run(t).Shows(t, "mpigo: deadlock: ", "mpi.Recv at main.go:", "rank 0 waits for rank 1, which waits for rank 0")
	play("facing-workers").Run(t).Shows(t, "mpigo: deadlock: ", "in 3 threads")
	play("facing-channels").Succeed(t).Shows(t, "every rank waits, and nothing has happened", "waits to receive from rank 1")
	for _, c := range []job.Command{
		play("late-goroutine"), play("deadline"), play("turns").With("GOMAXPROCS=1"), play("away").With("MPIGO_PROVIDER=tcp"),
	} {
		c.Succeed(t).Shows(t, "ok\n")
	}
}

func TestAWaitForATimersFunctionIsNoDeadlock(t *testing.T) {
	t.Parallel()
	job.Mpiexec(2, buildAsAUser(t, "tests/go/api/testdata/timer")).With("MPIGO_DEADLOCK_PATIENCE=250").Succeed(t).Shows(t, "received: <nil>")
}
