package mpi_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"mpigo/internal/mpi/mpitest"
	"mpigo/runtime/mpi"
	"mpigo/runtime/reduce"
	"mpigo/runtime/rma"
)

func TestRequestsAndFetchesOnSlices(t *testing.T) {
	run(t, mpitest.Job{Ranks: 2}, func(world *mpi.Comm) error {
		w, other := must(rma.NewWindow[int32](world, 4, nil)), 1-world.Rank()
		former, all := make([]int32, 2), make([]int32, 4)
		err := w.LockAll(0)
		must(must(w.Rput([]int32{5, 6}, other, 1)).Wait())
		err = errors.Join(err, w.Flush(other), w.GetAccumulate([]int32{10, 20}, former, other, 2, reduce.Sum), w.Flush(other))
		must(must(w.Rget(all, other, 0)).Wait())
		if !slices.Equal(former, []int32{6, 0}) || !slices.Equal(all, []int32{0, 5, 16, 20}) {
			err = errors.Join(err, fmt.Errorf("fetched %v, and then %v", former, all))
		}
		return errors.Join(err, w.UnlockAll(), w.Free())
	})
}

func TestOneGoroutineGetsAnExclusiveLock(t *testing.T) {
	run(t, mpitest.Job{Ranks: 2}, func(world *mpi.Comm) error {
		w, other := must(rma.NewWindow[int32](world, 1, nil)), 1-world.Rank()
		var group sync.WaitGroup
		var granted atomic.Int32
		for range 8 {
			group.Go(func() {
				if w.Lock(rma.LockExclusive, other, 0) == nil {
					granted.Add(1)
				}
			})
		}
		group.Wait()
		err := errors.Join(w.Unlock(other), w.Free())
		if granted.Load() != 1 || w.Local() != nil {
			return fmt.Errorf("%d got the lock, and the freed window has %d values", granted.Load(), len(w.Local()))
		}
		return err
	})
}
