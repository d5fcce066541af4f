package coll_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"mpigo/runtime/coll"
	"mpigo/runtime/engine"
	"mpigo/runtime/mpi"
	"mpigo/runtime/mpi/mpitest"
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

func TestLongAlltoallTriesTheKernelWhereAllRanksCan(t *testing.T) {
	const tried, never = "kernel_copies kernel_copies shared_cells shared_cells", "shared_cells shared_cells shared_cells shared_cells"
	for name, c := range map[string]struct {
		exercise exercise
		lastRank func(*engine.Peer, uint64, []byte) error
		want     string
	}{
		"long":             {exercise{count: 129}, readOwnProcess, tried},
		"at the limit":     {exercise{count: 128}, readOwnProcess, never},
		"in place":         {exercise{count: 129, inPlace: true}, readOwnProcess, never},
		"one has gaps":     {exercise{count: 129, gaps: true}, readOwnProcess, never},
		"one is refused":   {exercise{count: 129}, refuseCopy, never},
		"one switches off": {exercise{count: 129}, nil, never},
	} {
		t.Run(name, func(t *testing.T) {
			c.exercise.kind = coll.Alltoall
			job := mpitest.Job{Ranks: 3, Environ: []string{"MPIGO_ALLTOALL_DIRECT_COPY_LIMIT=1K"}}
			new(arena).run(t, job, func(world *mpi.Comm) error {
				var chosen []string
				var moved [2]int
				station := world.Process().Collectives()
				if station.ReadPeer = readOwnProcess; world.Rank() == job.Ranks-1 {
					station.ReadPeer = c.lastRank
				}
				station.Observer = func(e coll.Event) {
					if way := slices.Index([]coll.Action{coll.Sent, coll.Received}, e.Action); way >= 0 {
						moved[way] += e.Bytes
					} else if e.Action == coll.Chosen {
						chosen = append(chosen, e.Algorithm)
					}
				}
				defer func() { station.Observer = nil }()
				for range 4 {
					if err := c.exercise.run(world, false); err != nil {
						return err
					}
				}
				if got, bytes := strings.Join(chosen, " "), 4*2*8*c.exercise.count; got != c.want || moved != [2]int{bytes, bytes} {
					return fmt.Errorf("ran %s, and moved %v bytes; want %s, and %d each way", got, moved, c.want, bytes)
				}
				return nil
			})
		})
	}
}
