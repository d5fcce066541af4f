package net

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

func service(t *testing.T) string { return job.Compile(t, "tests/c/spawn/service.c") }

// script runs a shell script in which $1 is mpiexec and $2 the program.
func script(text, program string) job.Command {
	return job.Command{Args: []string{"bash", "-c", text, "-", job.Path("build/bin/mpiexec"), program}, Isolated: true}
}

func wantJobs(t *testing.T, r job.Result, finished int) {
	t.Helper()
	if got := strings.Count(r.Stdout, "ok\n"); got != finished {
		t.Errorf("%d jobs finished, not %d:\n%s%s", got, finished, r.Stdout, r.Stderr)
	}
}

func TestSeparateJobsMeetByName(t *testing.T) {
	t.Parallel()
	r := script(`"$1" -n 2 "$2" serve ocean 3 &
		"$1" -n 3 "$2" call ocean; ss -Hatu; "$2" call ocean crash-after; "$2" call ocean; wait $!`, service(t)).Succeed(t)
	wantJobs(t, r, 3)
	if strings.Count(r.Stdout, "\n") != 4 {
		t.Errorf("a network port is open:\n%s", r.Stdout)
	}
}

func TestAConnectedJobsDeathIsNoticed(t *testing.T) {
	t.Parallel()
	r := script(`"$1" -n 2 "$2" serve ocean & "$2" call ocean crash-connected; wait $!`, service(t)).Run(t)
	wantFailure(t, r, "in a connected job, rank 0 on host")
}

func TestBadPortsAndProgramsAreNamed(t *testing.T) {
	t.Parallel()
	program := service(t)
	port, _, _ := strings.Cut(job.Command{Args: []string{program, "open"}}.Succeed(t).Stdout, "\n")
	for name, complaint := range map[string]string{port: " is dead", port[:50]: port[:16] + `"... (50 bytes) is not a whole port name`} {
		r := job.Mpiexec(2, program, "connect", name).Run(t)
		wantFailure(t, r, complaint, "MPI_ERR_PORT")
		if strings.Contains(r.Stderr, port[22:30]) {
			t.Errorf("the message holds the job's secret:\n%s", r.Stderr)
		}
	}
	wantFailure(t, job.Mpiexec(2, program, "spawn", "./atlantis").Run(t), "cannot spawn ./atlantis", "MPI_ERR_SPAWN")
	wantFailure(t, job.Mpiexec(1, program, "spawn", "true").Run(t), "cannot spawn true", "exited without calling MPI_Init")
	sleeper := filepath.Join(t.TempDir(), "sleeper")
	if err := os.WriteFile(sleeper, []byte("#!/bin/sh\nexec sleep 60\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	wantFailure(t, job.Mpiexec(1, program, "spawn", sleeper).With("MPIGO_CONNECT_TIMEOUT=1").Run(t), "sleeper did not all call MPI_Init")
}

func TestSpawningUnderOtherLaunchers(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/spawn/spawn.c")
	wantJobs(t, script(`"$2"`, program).Succeed(t), 1)
	wantJobs(t, script(`mpiexec.mpich -n 2 "$2"`, program).Succeed(t), 1)
}

func TestJobsOnDifferentHosts(t *testing.T) {
	t.Parallel()
	program := service(t)
	const meet = `"$1" -n 2 "$2" serve ocean >port & until [ -s port ]; do sleep 0.01; done
		MPIGO_REMOTE_JOBS=0 far "$1" -n 2 "$2" connect "$(cat port)" || kill $!; wait $!`
	wantJobs(t, onTwoHosts("MPIGO_REMOTE_JOBS=1", meet, program).Succeed(t), 1)
	wantFailure(t, onTwoHosts("", meet, program).Run(t), "start that job with MPIGO_REMOTE_JOBS=1")
	wantJobs(t, onTwoHosts("", `"$1" -launcher-exec "$REMOTE_SHELL" -hosts near:2,far:2 -n 2 "$2" spawn "$2" far`, program).Succeed(t), 1)
}
