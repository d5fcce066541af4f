package mpi_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/provider/sim"
)

var impatient = []string{"MPIGO_DEADLOCK_PATIENCE=250"}

// The job runs in a child, since it prints to the real standard error and leaves its ranks waiting.
func TestDeadlockOfAThousandRanks(t *testing.T) {
	t.Parallel()
	if os.Getenv("DEADLOCK") != "" {
		mpitest.Job{Ranks: 1000, Environ: impatient, Network: sim.Options{MaxDelay: 3}}.Run(t, func(world *mpi.Comm) error {
			_, err := world.Recv(datatype.OfBytes(nil), (world.Rank()+1)%world.Size(), 3)
			return err
		})
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "DEADLOCK=1")
	output, _ := child.CombinedOutput()
	for _, want := range []string{
		"ranks 0-999: ", "from its own rank+1, tag 3", "(1000 ranks, each waiting", "rank 0 of 1000: aborted with status 1",
	} {
		if !strings.Contains(string(output), want) || strings.Count(string(output), "\n") > 24 {
			t.Fatalf("want one screen with %q, got\n%s", want, output)
		}
	}
}

func TestAGoroutineMayYetSend(t *testing.T) {
	t.Parallel()
	mpitest.Job{Ranks: 2, Environ: impatient, Level: mpi.ThreadMultiple}.Run(t, func(world *mpi.Comm) error {
		p, sent := world.Process(), make(chan error, 1)
		time.AfterFunc(1500*time.Millisecond, func() {
			p.Enter()
			defer p.Leave()
			sent <- world.Send(datatype.OfBytes(nil), 1-world.Rank(), 0)
		})
		p.Enter()
		_, err := world.Recv(datatype.OfBytes(nil), 1-world.Rank(), 0)
		p.Leave()
		if err != nil {
			return err
		}
		return <-sent
	})
}
