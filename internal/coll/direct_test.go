package coll_test

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"mpigo/internal/coll"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
)

// readOwnProcess stands for the kernel's copy, since all ranks here share one process.
func readOwnProcess(_ *engine.Peer, address uint64, into []byte) error {
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return err
	}
	defer memory.Close()
	_, err = memory.ReadAt(into, int64(address))
	return err
}

func refuseCopy(*engine.Peer, uint64, []byte) error { return unix.EPERM }

// spell has a letter for each event of an alltoall: a capital for a step by the kernel, and X if that was refused.
func spell(e coll.Event) string {
	letter := map[coll.Action]string{coll.Chosen: "(", coll.Sent: "s", coll.Received: "r", coll.Finished: ")"}[e.Action]
	if !e.ByKernel {
		return letter
	} else if e.Bytes == 0 {
		return "X"
	}
	return strings.ToUpper(letter)
}

func TestLongAlltoallTriesTheKernelWhereAllRanksCan(t *testing.T) {
	const kernel, cells = "(SSRR)", "(ssrr)"
	for name, c := range map[string]struct {
		exercise exercise
		lastRank func(*engine.Peer, uint64, []byte) error
		firstTwo string
	}{
		"long":             {exercise{count: 129}, readOwnProcess, kernel + kernel},
		"at the limit":     {exercise{count: 128}, readOwnProcess, cells + cells},
		"in place":         {exercise{count: 129, inPlace: true}, readOwnProcess, cells + cells},
		"one has gaps":     {exercise{count: 129, gaps: true}, readOwnProcess, cells + cells},
		"one is refused":   {exercise{count: 129}, refuseCopy, "(SSXXssrr)" + cells},
		"one switches off": {exercise{count: 129}, nil, cells + cells},
	} {
		t.Run(name, func(t *testing.T) {
			c.exercise.kind = coll.Alltoall
			job := mpitest.Job{Ranks: 3, Environ: []string{"MPIGO_ALLTOALL_DIRECT_COPY_LIMIT=1K"}}
			var sent [3][3]atomic.Int32
			new(arena).run(t, job, func(world *mpi.Comm) error {
				got, station := "", world.Process().Collectives()
				station.ReadPeer = readOwnProcess
				if world.Rank() == job.Ranks-1 {
					station.ReadPeer = c.lastRank
				}
				station.Observer = func(e coll.Event) {
					got += spell(e)
					if e.ByKernel && e.Action == coll.Sent {
						sent[e.Rank][e.Peer].Add(1)
					} else if e.ByKernel && sent[e.Peer][e.Rank].Add(-1) < 0 {
						t.Errorf("rank %d received from rank %d before that had sent", e.Rank, e.Peer)
					}
				}
				defer func() { station.Observer = nil }()
				for range 4 {
					if err := c.exercise.run(world, false); err != nil {
						return err
					}
				}
				if want := c.firstTwo + cells + cells; got != want {
					return fmt.Errorf("the events are %s; want %s", got, want)
				}
				return nil
			})
		})
	}
}
