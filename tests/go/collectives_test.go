package tests

import (
	"strings"
	"testing"

	"mpigo/tests/job"
)

func TestCollectiveMismatch(t *testing.T) {
	t.Parallel()
	program := job.Compile(t, "tests/c/coll/mismatch.c")
	roots := []string{"MPI_Bcast (root 0, 4 bytes)", "MPI_Bcast (root 1, 4 bytes)"}
	for fault, texts := range map[string][]string{
		"kind":                {"rank 0 called MPI_Barrier", "rank 1 called MPI_Bcast (root 0, 4 bytes)"},
		"path":                {"rank 0 called MPI_Barrier", "rank 1 called MPI_Gatherv (root 1)"},
		"operation":           {"rank 0 called MPI_Allreduce (MPI_MAX, 4 bytes)", "rank 1 called MPI_Allreduce (MPI_SUM, 4 bytes)"},
		"size":                {"rank 0 called MPI_Bcast (root 0, 8 bytes)", "rank 1 called MPI_Bcast (root 0, 4 bytes)"},
		"block":               {"MPI_Gatherv of rank 1 sends 8 bytes where MPI_Gatherv of rank 0 expects 4"},
		"mode":                {"rank 0 called MPI_Barrier", "rank 1 called MPI_Ibarrier"},
		"roots":               append([]string{"MPI_Barrier", "in an earlier call"}, roots...),
		"roots-then-finalize": {"MPI_Finalize", "called MPI_Bcast (root "},
		"roots-then-free":     {"MPI_Finalize", "called MPI_Bcast (root "},
	} {
		// The call goes over messages, is the one that opens the board, or goes through it.
		for _, warmUp := range []string{"0", "2", "5"} {
			r := job.Mpiexec(2, program, fault, warmUp).Run(t)
			for _, text := range append(texts, "collective mismatch") {
				// The broadcast itself finds out if it waits for the other rank, or has its message already.
				early := warmUp == "2" || strings.Contains(r.Stderr, "MPI_Bcast at mismatch.c")
				caughtAtOnce := early && strings.HasPrefix(fault, "roots") && !strings.Contains(text, "MPI_Bcast")
				if r.Status == 0 || !strings.Contains(r.Stderr, text) && !caughtAtOnce {
					t.Errorf("%s after %s calls: status %d, and no %q in\n%s", fault, warmUp, r.Status, text, r.Stderr)
				}
			}
		}
	}
	for _, fault := range []string{"operation", "size"} {
		for _, warmUp := range []string{"0", "2", "5"} {
			job.Mpiexec(4, program, fault, warmUp, "return").Succeed(t).Shows(t, "rank 1 was told", "rank 2 was told", "rank 3 was told", "ok")
		}
	}
}
