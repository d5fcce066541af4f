package mpi_test

import (
	"cmp"
	"fmt"
	"testing"

	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/provider/sim"
)

// With the least limit, a sender has credit for some 1,100 short messages and room for 170 offers.
const flood, mostHeld = 6000, 1400

func limited(seed uint64) mpitest.Job {
	return mpitest.Job{Ranks: 2, Environ: []string{"MPIGO_UNEXPECTED_LIMIT=1"}, Network: sim.Options{Seed: seed, MaxDelay: int(seed)}}
}

// startFlood sends the numbers from 0 up, with the last under a tag of its own.
func startFlood(world *mpi.Comm) (sends []*mpi.Request, err error) {
	sends = make([]*mpi.Request, flood)
	for i := 0; i < flood && err == nil; i++ {
		sends[i], err = mpi.Isend(world, []int{i}, 1, (i+1)/flood)
	}
	return sends, err
}

func receiveInOrder(world *mpi.Comm, from, to int) error {
	for i, got := from, []int{0}; i < to; i++ {
		if _, err := mpi.Recv(world, got, mpi.AnySource, mpi.AnyTag); err != nil || got[0] != i {
			return fmt.Errorf("message %d is %d, %v", i, got[0], err)
		}
	}
	return nil
}

func TestAFloodWaitsAtItsSender(t *testing.T) {
	for seed, receive := range []func(*mpi.Comm) error{
		func(world *mpi.Comm) error { return receiveInOrder(world, 0, flood) },
		func(world *mpi.Comm) error {
			if _, err := mpi.Recv(world, []int{0}, 0, 1); err != nil {
				return err
			}
			return receiveInOrder(world, 0, flood-1)
		},
		func(world *mpi.Comm) error {
			if _, err := world.Probe(mpi.AnySource, 1); err != nil {
				return err
			}
			return receiveInOrder(world, 0, flood)
		},
		func(world *mpi.Comm) (err error) {
			for found := false; !found && err == nil; {
				_, found, err = world.Iprobe(0, 1)
			}
			return cmp.Or(err, receiveInOrder(world, 0, flood))
		},
	} {
		limited(uint64(seed)).Run(t, func(world *mpi.Comm) error {
			if world.Rank() == 0 {
				sends, err := startFlood(world)
				if err = cmp.Or(err, world.Barrier()); err == nil {
					_, err = mpi.WaitAll(sends...)
				}
				return err
			}
			if err := world.Barrier(); err != nil {
				return err
			}
			if held := world.Process().Engine().Counts().Unexpected; held > mostHeld {
				return fmt.Errorf("%d messages are held at the receiver", held)
			}
			return receive(world)
		})
	}
}

func TestWithheldSendsCanBeCancelled(t *testing.T) {
	limited(1).Run(t, func(world *mpi.Comm) error {
		if world.Rank() == 1 {
			return cmp.Or(world.Barrier(), receiveInOrder(world, 0, flood/2))
		}
		sends, err := startFlood(world)
		for i := flood - 1; i >= flood/2 && err == nil; i-- {
			sends[i].Cancel()
			if status, _ := sends[i].Wait(); !status.Cancelled {
				return fmt.Errorf("send %d was not cancelled", i)
			}
		}
		if err = cmp.Or(err, world.Barrier()); err == nil {
			_, err = mpi.WaitAll(sends[:flood/2]...)
		}
		return err
	})
}
