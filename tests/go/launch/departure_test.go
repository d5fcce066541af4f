package launch

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

func wantOneWarning(t *testing.T, r job.Result) {
	t.Helper()
	if strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, "mpiexec: warning: ") || !strings.Contains(r.Stderr, "MPI_Finalize") {
		t.Errorf("want one line of warning, not:\n%s", r.Stderr)
	}
}

func TestARankMayLeaveUnlessItIsNeeded(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/launch/departure.c")
	for _, provider := range []string{"shm", "tcp", "ofi"} {
		for _, c := range [][2]string{
			{"leave", "exit"}, {"finalize", "exit"}, {"finalize", "_exit"}, {"late", "exit"}, {"late", "_exit"},
			{"receive", "exit"}, {"any", "exit"}, {"ssend", "_exit"}, {"reduce", "exit"}, {"poll", "exit"},
		} {
			t.Run(provider+" "+c[0]+" "+c[1], func(t *testing.T) {
				t.Parallel()
				command := job.Mpiexec(3, program, c[0], c[1]).With("MPIGO_PROVIDER="+provider, "FI_PROVIDER=tcp", "MPIGO_DEADLOCK_PATIENCE=500")
				if c[0] == "late" {
					command = command.With("MPIGO_NETWORK_TIMEOUT=4")
				}
				switch c[0] {
				case "finalize", "late":
					r := command.Succeed(t)
					r.Shows(t, "finalised\n")
					wantOneWarning(t, r)
				case "leave":
					r := command.Succeed(t)
					r.Shows(t, "work done\n")
					wantOneWarning(t, r)
				default:
					command.Run(t).EndedWith(t, 1, "work done\n", "mpiexec: rank 2 on "+host+" exited with status 0 without calling MPI_Finalize")
				}
			})
		}
	}
}

func TestALeavingRankSendsOffWhatItHasCompleted(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/launch/last_words.c")
	for _, provider := range []string{"shm", "tcp", "ofi"} {
		r := job.Mpiexec(2, program).With("MPIGO_PROVIDER="+provider, "FI_PROVIDER=tcp").Succeed(t)
		r.Shows(t, "ok\n")
		wantOneWarning(t, r)
	}
}

func TestExternal32WithoutFinalize(t *testing.T) {
	t.Parallel()
	const native, external = "000000000000e03f00000000000008c0", "3fe0000000000000c008000000000000"
	program := job.Compile(t, "tests/c/io/external32_without_finalize.c")
	for _, ranks := range []int{1, 4} {
		command := job.Mpiexec(ranks, program)
		command.Dir = t.TempDir()
		wantOneWarning(t, command.Succeed(t))
		written, err := os.ReadFile(filepath.Join(command.Dir, "numbers"))
		if got := hex.EncodeToString(written); err != nil || got != native+external+native+external {
			t.Errorf("on %d ranks the file holds %s (%v)", ranks, got, err)
		}
	}
}

func TestAWaitForAFinishedRankEndsTheJob(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/launch/needs_finished_rank.c")
	for _, provider := range []string{"shm", "tcp", "ofi"} {
		r := job.Mpiexec(4, program).With("MPIGO_PROVIDER="+provider, "FI_PROVIDER=tcp", "MPIGO_DEADLOCK_PATIENCE=250").Run(t)
		r.EndedWith(t, 1, "", "mpiexec: rank 0 on "+host+" waits for rank 3 on "+host+", which has finished with MPI and exited")
	}
	r := job.Mpiexec(3, program, "any").With("MPIGO_DEADLOCK_PATIENCE=250").Run(t)
	r.EndedWith(t, 1, "", "mpiexec: rank 0 on "+host+" waits, but all other ranks have finished with MPI and exited")
}
