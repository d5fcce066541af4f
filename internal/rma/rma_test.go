package rma_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/reduce"
	"mpigo/internal/rma"
	"mpigo/provider/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func over(world *mpi.Comm, memory []int64) *rma.Win {
	return must(rma.Create(world, unsafe.Pointer(&memory[0]), 8*len(memory), 8, nil))
}

// scattered returns a buffer's shape of n elements among room, and where each lies.
func scattered(random *rand.Rand, n, room int) (count int, t *datatype.Type, places []int) {
	places = random.Perm(room)[:n]
	if random.IntN(2) == 0 {
		for i := range places {
			places[i] = i
		}
		return n, datatype.Int64, places
	}
	t = must(datatype.IndexedBlock(1, places, datatype.Int64))
	t.Commit()
	return 1, t, places
}

// Each rank works on a lane of its own in every window, so a model in its own memory says what it must see.
func TestRandomOperationsMatchAModel(t *testing.T) {
	const ranks, lane = 3, 1500
	for seed := range uint64(4) {
		network := sim.Options{Seed: seed, MaxDelay: 3, Window: 1 + int(seed)}
		mpitest.Job{Ranks: ranks, Network: network}.Run(t, func(world *mpi.Comm) error {
			random := rand.New(rand.NewPCG(seed, uint64(world.Rank())))
			w := over(world, make([]int64, ranks*lane))
			var model [ranks][lane]int64
			var got, want [][]int64
			errs := []error{w.LockAll(0)}
			for range 60 {
				rank, n := random.IntN(ranks), 1+random.IntN(1+random.IntN(lane))
				count, typ, places := scattered(random, n, lane)
				to := rma.Target{Rank: rank, Disp: world.Rank() * lane, Count: count, Type: typ}
				data, old, before := make([]int64, n), make([]int64, n), make([]int64, n)
				kind := random.IntN(4)
				for i, place := range places {
					data[i], before[i] = random.Int64(), model[rank][place]
					model[rank][place] = [...]int64{data[i], before[i], before[i] + data[i], before[i] ^ data[i]}[kind]
				}
				switch kind {
				case 0:
					errs = append(errs, w.Flush(rank), w.Put(datatype.Of(data), to), w.Flush(rank))
				case 1:
					errs = append(errs, w.Flush(rank))
					_, err := must(w.Rget(datatype.Of(old), to)).Wait()
					errs = append(errs, err)
				case 2:
					errs = append(errs, w.Accumulate(datatype.Of(data), to, reduce.Sum))
				case 3:
					errs = append(errs, w.GetAccumulate(datatype.Of(data), datatype.Of(old), to, reduce.BitXor))
				}
				if kind%2 == 1 {
					got, want = append(got, old), append(want, before)
				}
			}
			errs = append(errs, w.UnlockAll(), w.Free())
			if !slices.EqualFunc(got, want, slices.Equal) {
				errs = append(errs, fmt.Errorf("seed %d: fetched values differ from the model's", seed))
			}
			return errors.Join(errs...)
		})
	}
}

// increment is not atomic by itself.
func increment(w *rma.Win, rank int) error {
	value, to := make([]int64, 1), rma.Target{Rank: rank, Count: 1, Type: datatype.Int64}
	err := errors.Join(w.Lock(rma.LockExclusive, rank, 0), w.Get(datatype.Of(value), to), w.Flush(rank))
	value[0]++
	return errors.Join(err, w.Put(datatype.Of(value), to), w.Unlock(rank))
}

func TestThreadsLockDifferentTargets(t *testing.T) {
	const ranks, rounds = 4, 15
	job := mpitest.Job{Ranks: ranks, Level: mpi.ThreadMultiple, Network: sim.Options{MaxDelay: 2}}
	job.Run(t, func(world *mpi.Comm) error {
		p, memory := world.Process(), make([]int64, 1)
		p.Enter()
		defer p.Leave()
		w, errs := over(world, memory), make([]error, ranks)
		var threads sync.WaitGroup
		for rank := range ranks {
			threads.Go(func() {
				for range rounds {
					p.Enter()
					errs[rank] = cmp.Or(errs[rank], increment(w, rank))
					p.Leave()
				}
			})
		}
		p.Outside(threads.Wait)
		errs = append(errs, w.Free())
		if memory[0] != ranks*rounds {
			errs = append(errs, fmt.Errorf("the counter is %d, want %d", memory[0], ranks*rounds))
		}
		return errors.Join(errs...)
	})
}

func TestLockAllDoesNotDeadlockWithOrderedLocks(t *testing.T) {
	mpitest.Job{Ranks: 4, Network: sim.Options{MaxDelay: 5}}.Run(t, func(world *mpi.Comm) (err error) {
		w := over(world, make([]int64, 1))
		for range 40 {
			if world.Rank()%2 == 0 {
				err = errors.Join(err, w.LockAll(0), w.UnlockAll())
			} else {
				err = errors.Join(err, w.Lock(rma.LockExclusive, 1, 0), w.Lock(rma.LockExclusive, 3, 0), w.Unlock(1), w.Unlock(3))
			}
		}
		return errors.Join(err, w.Free())
	})
}

func TestFenceAndGroupsOnManyRanks(t *testing.T) {
	const ranks = 24
	mpitest.Job{Ranks: ranks, Network: sim.Options{MaxDelay: 4}}.Run(t, func(world *mpi.Comm) error {
		memory := make([]int64, 1)
		w := over(world, memory)
		addToAll := func() (err error) {
			for rank := range ranks {
				to := rma.Target{Rank: rank, Count: 1, Type: datatype.Int64}
				err = errors.Join(err, w.Accumulate(datatype.Of([]int64{1}), to, reduce.Sum))
			}
			return err
		}
		expect := func(sum int64) error {
			if memory[0] != sum {
				return fmt.Errorf("the sum is %d, want %d", memory[0], sum)
			}
			return nil
		}
		return errors.Join(w.Fence(0), addToAll(), w.Fence(0), expect(ranks),
			w.Post(w.Group(), 0), w.Start(w.Group(), 0), addToAll(), w.Complete(), w.Wait(), expect(2*ranks), w.Free())
	})
}

func TestDirectOperationsDoNotAllocate(t *testing.T) {
	mpitest.Job{Ranks: 1}.Run(t, func(world *mpi.Comm) (err error) {
		w, in, out := over(world, make([]int64, 4)), datatype.Of(make([]int64, 4)), datatype.Of(make([]int64, 4))
		to := rma.Target{Count: 4, Type: datatype.Int64}
		allocations := testing.AllocsPerRun(100, func() {
			err = cmp.Or(err, w.Lock(rma.LockExclusive, 0, 0), w.Put(in, to), w.Flush(0), w.Get(out, to), w.Flush(0),
				w.GetAccumulate(in, out, to, reduce.Sum), w.CompareAndSwap(in.Base, in.Base, out.Base, in.Type, 0, 0), w.Unlock(0))
		})
		if allocations > 0 {
			t.Errorf("%v allocations a round", allocations)
		}
		return errors.Join(err, w.Free())
	})
}
