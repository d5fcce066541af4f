package mpi_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/provider/sim"
)

// Two threads of rank 0 accept at one port, where all other ranks call at once.
func TestManyCallersAtOnePort(t *testing.T) {
	const ranks = 6
	for seed := range uint64(10) {
		mpitest.Job{Ranks: ranks, Level: mpi.ThreadMultiple, Network: sim.Options{Seed: seed, MaxDelay: 5}}.Run(t, func(world *mpi.Comm) error {
			p, name := world.Process(), make([]byte, 256)
			p.Enter()
			defer p.Leave()
			if world.Rank() == 0 {
				port, err := p.OpenPort()
				copy(name, fmt.Sprintf("%-256s", port))
				if err != nil || !p.OpenToOthers() {
					return fmt.Errorf("the port does not count as open: %v", err)
				}
			}
			if err := world.Bcast(datatype.OfBytes(name), 0); err != nil {
				return err
			}
			var threads sync.WaitGroup
			var errs []error
			served := 0
			start := func(times int, accept bool) {
				alone, _ := p.Self().Dup()
				threads.Go(func() {
					p.Enter()
					defer p.Leave()
					for range times {
						got, err := meetOnce(alone, string(name), accept, 1<<world.Rank())
						served, errs = served|got, append(errs, err)
					}
				})
			}
			if world.Rank() == 0 {
				start(ranks/2, true)
				start(ranks/2-1, true)
			} else {
				start(1, false)
			}
			p.Outside(threads.Wait)
			if world.Rank() == 0 {
				errs = append(errs, p.ClosePort(string(name)))
				if served != 1<<ranks-2 || p.OpenToOthers() {
					return fmt.Errorf("served %b; still open: %t", served, p.OpenToOthers())
				}
			}
			return errors.Join(errs...)
		})
	}
}

// meetOnce has the client send its mark, which the server returns.
func meetOnce(alone *mpi.Comm, port string, accept bool, mark int) (int, error) {
	meet := alone.Connect
	if accept {
		meet = alone.Accept
	}
	inter, err := meet(port, nil, 0)
	if err != nil {
		return 0, err
	}
	got := []int{0}
	if accept {
		_, err = inter.Recv(datatype.Of(got), 0, 0)
	} else {
		err = inter.Send(datatype.Of([]int{mark}), 0, 0)
	}
	return got[0], errors.Join(err, inter.Disconnect())
}
