package coll_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/reduce"
	"mpigo/provider/sim"
	"mpigo/runtime/info"
)

type family struct {
	name       string
	kinds      []coll.Kind
	algorithms []string
}

var families = []family{
	{"barrier", []coll.Kind{coll.Barrier}, []string{"dissemination", "binomial"}},
	{"bcast", []coll.Kind{coll.Bcast}, []string{"binomial", "scatter_allgather"}},
	{"gather", []coll.Kind{coll.Gather, coll.Gatherv}, []string{"binomial", "linear"}},
	{"scatter", []coll.Kind{coll.Scatter, coll.Scatterv}, []string{"binomial", "linear"}},
	{"allgather", []coll.Kind{coll.Allgather, coll.Allgatherv}, []string{"bruck", "ring"}},
	{"alltoall", []coll.Kind{coll.Alltoall}, []string{"bruck", "linear", "pairwise"}},
	{"alltoallv", []coll.Kind{coll.Alltoallv, coll.Alltoallw}, []string{"linear", "pairwise"}},
	{"reduce", []coll.Kind{coll.Reduce}, []string{"binomial", "reduce_scatter_gather"}},
	{"allreduce", []coll.Kind{coll.Allreduce}, []string{"recursive_doubling", "reduce_scatter_allgather"}},
	{"reduce_scatter", []coll.Kind{coll.ReduceScatterBlock, coll.ReduceScatter}, []string{"recursive_halving", "pairwise"}},
	{"scan", []coll.Kind{coll.Scan, coll.Exscan}, []string{"recursive_doubling", "chain"}},
}

func force(c *mpi.Comm, family, algorithm string) error {
	hints := info.New()
	hints.Set("mpigo_"+family+"_algorithm", algorithm)
	c.SetInfo(hints)
	if used, _ := c.Info().Get("mpigo_" + family + "_algorithm"); used != algorithm && algorithm != "auto" {
		return fmt.Errorf("the hint for %s reads %q, not %q", family, used, algorithm)
	}
	return nil
}

func draw(random *rand.Rand, kind coll.Kind, size int, counts ...int) exercise {
	coin := func() bool { return random.IntN(2) == 0 }
	return exercise{kind: kind, mode: coll.Mode(random.IntN(3)), count: counts[random.IntN(len(counts))],
		root: random.IntN(size), inPlace: random.IntN(3) == 0, ordered: coin(), gaps: coin()}
}

func delayed(ranks int) mpitest.Job {
	return mpitest.Job{Ranks: ranks, Network: sim.Options{Seed: uint64(ranks), MaxDelay: 2}}
}

func TestEveryAlgorithm(t *testing.T) {
	for size := 1; size <= 33; size++ {
		job, repeats := delayed(size), max(1, 8/size)
		job.Environ = []string{"MPIGO_EAGER_LIMIT=100"}
		job.Run(t, func(world *mpi.Comm) error {
			random := rand.New(rand.NewPCG(1, uint64(size)))
			for _, f := range families {
				for _, algorithm := range f.algorithms {
					if err := force(world, f.name, algorithm); err != nil {
						return err
					}
					for i := range repeats * len(f.kinds) {
						if size > 12 && (i+size)%len(f.kinds) != 0 {
							continue
						}
						e := draw(random, f.kinds[i%len(f.kinds)], size, 0, 1, 3, 3, 5, 37/(1+size/12))
						if size > 12 {
							e.mode %= coll.Persistent
						}
						if err := e.run(world, false); err != nil {
							return fmt.Errorf("%s: %w", algorithm, err)
						}
					}
				}
			}
			return nil
		})
	}
}

// Algorithms in which all talk to all are held to their bounds at these sizes without running.
func TestManyRanks(t *testing.T) {
	for _, size := range []int{100, 1024} {
		delayed(size).Run(t, func(world *mpi.Comm) error {
			for _, e := range []exercise{
				{kind: coll.Bcast, count: 3, root: 77},
				{kind: coll.Reduce, count: 3, root: 77, ordered: true},
				{kind: coll.Allreduce, count: 1, ordered: true},
				{kind: coll.Exscan, count: 1},
			} {
				if err := e.run(world, false); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func TestIntercommunicators(t *testing.T) {
	for _, sizes := range [][2]int{{1, 1}, {1, 4}, {3, 2}, {5, 6}} {
		delayed(sizes[0]+sizes[1]).Run(t, func(world *mpi.Comm) error {
			side := min(1, world.Rank()/sizes[0])
			half, err := world.Split(side, 0)
			if err != nil {
				return err
			}
			inter, err := half.CreateIntercomm(0, world, (1-side)*sizes[0], 5)
			random := rand.New(rand.NewPCG(2, 0))
			for i := 0; i < 4*int(coll.ReduceScatter) && err == nil; i++ {
				err = draw(random, coll.Kind(1+i/4), sizes[i%2], 0, 1, 7, 40).run(inter, side == i%2)
			}
			return err
		})
	}
}

var boardKinds = []coll.Kind{coll.Barrier, coll.Bcast, coll.Reduce, coll.Allreduce, coll.Gather, coll.Scatter, coll.Allgather, coll.Allgatherv, coll.Alltoall}

func TestBoard(t *testing.T) {
	for _, size := range []int{2, 3, 4, 7, 9, 13, 18} {
		(&arena{crowded: size == 4}).run(t, mpitest.Job{Ranks: size}, func(world *mpi.Comm) error {
			random := rand.New(rand.NewPCG(3, uint64(size)))
			for i := range 40 + 120/size {
				e := draw(random, boardKinds[i%len(boardKinds)], size, 0, 1, 5, 6, 29, 30, 200, 2000/size)
				e.mode = coll.Mode(i / 16 % 2)
				if i < len(boardKinds) && size <= 3 {
					e.count, e.gaps = 40000, false // more than once round the ring
				} else if i < 16 && (e.kind == coll.Reduce || e.kind == coll.Allreduce) && size <= 7 {
					e.count = 9001
				} else if i < len(boardKinds) && size > 16 && e.kind == coll.Allreduce {
					e.count, e.gaps = 90000, false // round the shorter ring
				}
				if err := e.run(world, false); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// fewRanksKinds are those that a board makes only if they are short.
var fewRanksKinds = []coll.Kind{coll.Gatherv, coll.Scatterv, coll.Alltoallv, coll.Alltoallw, coll.ReduceScatterBlock, coll.Scan, coll.Exscan}

// The counts lie on both sides of each limit, and those of the v forms differ from rank to rank.
func TestShortCallsOnTheBoard(t *testing.T) {
	for _, size := range []int{2, 3, 5, 8, 16, 17} {
		(&arena{crowded: size == 5}).run(t, mpitest.Job{Ranks: size}, func(world *mpi.Comm) error {
			random, kinds := rand.New(rand.NewPCG(7, uint64(size))), slices.Concat(fewRanksKinds, boardKinds)
			for i := range len(kinds) * (2 + 40/size) {
				e := draw(random, kinds[i%len(kinds)], size, 0, 1, 2, 5, 13, 29, 30, 64/size, 60, 128, 513/size, 513)
				if random.IntN(3) > 0 {
					e.mode = coll.Blocking
				}
				if err := e.run(world, false); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// A communicator's first calls go over messages and its later ones through the board, so the two must round alike.
func TestTheBoardKeepsEachAlgorithmsOrder(t *testing.T) {
	for _, environ := range [][]string{nil, {"MPIGO_SCAN_SHORT_LIMIT=0", "MPIGO_REDUCE_SCATTER_SHORT_LIMIT=0", "MPIGO_REDUCE_SHORT_LIMIT=0"}} {
		for size := 3; size <= 13; size++ {
			var results [2][][]float64
			for i, a := range []*arena{nil, {}} {
				results[i] = make([][]float64, size)
				a.run(t, mpitest.Job{Ranks: size, Environ: environ}, func(world *mpi.Comm) (err error) {
					results[i][world.Rank()], err = roundedSums(world)
					return err
				})
			}
			if !slices.EqualFunc(results[0], results[1], slices.Equal) {
				t.Errorf("on %d ranks with %v the board rounds in another way", size, environ)
			}
		}
	}
}

func roundedSums(world *mpi.Comm) (sums []float64, err error) {
	random := rand.New(rand.NewPCG(8, uint64(world.Rank())))
	reduceToLast := func(in unsafe.Pointer, out datatype.Buffer, op *reduce.Op) error {
		return world.Reduce(in, out, op, world.Size()-1)
	}
	for _, call := range []func(unsafe.Pointer, datatype.Buffer, *reduce.Op) error{world.Scan, world.Exscan, world.ReduceScatterBlock, reduceToLast} {
		for _, count := range []int{20, 35} { // on the fast path, and on the general one
			in, out := make([]float64, count*world.Size()), make([]float64, count)
			for i := range in {
				in[i] = math.Ldexp(random.Float64()-0.5, random.IntN(30))
			}
			err = cmp.Or(err, call(unsafe.Pointer(&in[0]), datatype.Of(out), reduce.Sum))
			sums = append(sums, out...)
		}
	}
	return sums, err
}

func TestCellsHaveABudget(t *testing.T) {
	(&arena{hostRanks: 128}).run(t, mpitest.Job{Ranks: 3}, func(world *mpi.Comm) error {
		random, shared := rand.New(rand.NewPCG(4, 5)), 0
		world.Process().Collectives().Observer = func(e coll.Event) {
			if e.Action == coll.Chosen && e.Shared {
				shared++
			}
		}
		var long []int // whether a long call went through cells, for each communicator
		for range 6 {
			c, _ := world.Dup()
			for _, kind := range boardKinds {
				if err := draw(random, kind, 3, 0, 5, 100, 600).run(c, false); err != nil {
					return err
				}
			}
			shared = 0
			if err := (exercise{kind: coll.Bcast, count: 2000}).run(c, false); err != nil {
				return err
			}
			long = append(long, min(shared, 1))
		}
		if !slices.Equal(long, []int{1, 1, 1, 1, 0, 0}) {
			return fmt.Errorf("the communicators with large cells are %v", long)
		}
		return nil
	})
}

func TestWaitingRunsCostProgressNothing(t *testing.T) {
	mpitest.Job{Ranks: 2}.Run(t, func(world *mpi.Comm) (err error) {
		private, _ := world.Dup()
		if world.Rank() == 1 {
			err = private.Barrier()
		}
		requests := make([]*mpi.Request, 500)
		for i := 0; i < len(requests) && err == nil; i++ {
			requests[i], err = world.Ibarrier()
		}
		if world.Rank() == 0 {
			engine := world.Process().Engine()
			for engine.Progress() {
			}
			if tasks := engine.Counts().UnderWay; tasks > 2 {
				return fmt.Errorf("each poll steps %d tasks", tasks)
			}
			err = private.Barrier()
		}
		_, waitErr := mpi.WaitAll(requests...)
		return cmp.Or(err, waitErr)
	})
}

func TestRootRunsAheadOfItsReaders(t *testing.T) {
	new(arena).run(t, mpitest.Job{Ranks: 3}, func(world *mpi.Comm) (err error) {
		for i := 0; i < 300 && err == nil; i++ {
			value := []int{i * (1 - world.Rank())}
			err = world.Bcast(datatype.Of(value), 0)
			if value[0] != i {
				return fmt.Errorf("broadcast %d gave %d", i, value[0])
			}
		}
		return err
	})
}

// The root starts more calls than the ring has slots before any other rank starts one, and frees the communicator meanwhile.
func TestNonblockingCallsQueueOnTheBoard(t *testing.T) {
	const calls = 100
	for _, size := range []int{3, 13} {
		a := new(arena)
		a.run(t, mpitest.Job{Ranks: size}, func(world *mpi.Comm) error {
			comm, _ := world.Dup()
			err := comm.Barrier() // opens the board
			if world.Rank() > 0 {
				_, err = world.Recv(datatype.OfBytes(nil), 0, 0)
			}
			values, requests := make([]int, calls), make([]*mpi.Request, calls)
			sent := world.Process().Engine().Traffic(0).Eager
			for i := 0; i < calls && err == nil; i++ {
				values[i] = i + world.Rank()
				if i < calls/2 {
					requests[i], err = comm.Ibcast(datatype.Of(values[i:i+1]), 0)
				} else {
					requests[i], err = comm.Iallreduce(mpi.InPlace, datatype.Of(values[i:i+1]), reduce.Sum)
				}
			}
			for rank := 1; rank < size && world.Rank() == 0 && err == nil; rank++ {
				err = world.Send(datatype.OfBytes(nil), rank, 0)
			}
			comm.Free()
			for i := calls - 1; i >= 0 && err == nil; i-- {
				want := i
				if i >= calls/2 {
					want = size*i + size*(size-1)/2
				}
				_, err = requests[i].Wait()
				if values[i] != want {
					return fmt.Errorf("call %d gave %d, not %d", i, values[i], want)
				}
			}
			if world.Process().Engine().Traffic(0).Eager != sent {
				return fmt.Errorf("the calls went by messages")
			}
			return err
		})
		if a.freed != 1 {
			t.Errorf("%d boards were freed", a.freed)
		}
	}
}

func TestAcrossHosts(t *testing.T) {
	for _, a := range []*arena{nil, {}} {
		for _, shape := range [][2]int{{4, 2}, {7, 3}, {11, 2}} {
			job := delayed(shape[0])
			job.RanksPerHost = shape[1]
			job.Environ = []string{"MPIGO_BCAST_SHORT_LIMIT=100", "MPIGO_REDUCE_SHORT_LIMIT=100", "MPIGO_ALLREDUCE_SHORT_LIMIT=100",
				"MPIGO_COLLECTIVE_SHARED_REDUCE_LIMIT=100"}
			a.run(t, job, func(world *mpi.Comm) error {
				shuffled, err := world.Split(0, world.Rank()%3)
				random := rand.New(rand.NewPCG(4, uint64(shape[0])))
				for i := 0; i < 50 && err == nil; i++ {
					e := draw(random, boardKinds[i%5], shape[0], 1, 50)
					e.mode /= 2
					err = e.run([]*mpi.Comm{world, shuffled}[i%2], false)
				}
				return err
			})
		}
	}
}

func TestBoardIsLazyAndFreed(t *testing.T) {
	for _, a := range []*arena{{}, {unmappable: true}} {
		a.run(t, mpitest.Job{Ranks: 3, Environ: []string{"MPIGO_COLLECTIVE_SHARED_AFTER=2"}}, func(world *mpi.Comm) error {
			for _, calls := range []int{1, 2, 5} {
				dup, err := world.Dup()
				for i := 0; i < calls && err == nil; i++ {
					err = exercise{kind: coll.Allreduce, count: 1}.run(dup, false)
				}
				if err != nil {
					return err
				}
				dup.Free()
			}
			return nil
		})
		if len(a.regions) != 1 || (a.freed == 1) == a.unmappable {
			t.Errorf("unmappable %t: %d regions were allocated and %d freed", a.unmappable, len(a.regions), a.freed)
		}
	}
}

// One program, whose sums round differently in every order, must give the same bits on every
// rank, with every algorithm, and on a board as over messages.
func TestOneResultWhateverTheAlgorithm(t *testing.T) {
	const size = 11
	var want []float64
	for _, c := range []struct {
		arena   *arena
		environ []string
	}{
		{nil, nil},
		{nil, []string{"MPIGO_ALLREDUCE_ALGORITHM=reduce_scatter_allgather", "MPIGO_BCAST_ALGORITHM=scatter_allgather", "MPIGO_ALLTOALL_ALGORITHM=pairwise"}},
		{nil, []string{"MPIGO_ALLREDUCE_SHORT_LIMIT=64", "MPIGO_BCAST_SHORT_LIMIT=0", "MPIGO_ALLTOALL_SHORT_LIMIT=0", "MPIGO_EAGER_LIMIT=0"}},
		{&arena{}, nil},
		{&arena{crowded: true}, []string{"MPIGO_COLLECTIVE_SHARED_AFTER=7"}},
		{&arena{}, []string{"MPIGO_COLLECTIVE_SHARED_REDUCE_LIMIT=0"}},
	} {
		job, results := delayed(size), make([][]float64, size)
		job.Environ = c.environ
		c.arena.run(t, job, func(world *mpi.Comm) (err error) {
			results[world.Rank()], err = randomProgram(world)
			return err
		})
		if want == nil {
			want = results[0]
		}
		for rank, got := range results {
			if !slices.Equal(got, want) {
				t.Fatalf("with %v, board %t, rank %d has another result", c.environ, c.arena != nil, rank)
			}
		}
	}
}

func randomProgram(world *mpi.Comm) (sums []float64, err error) {
	common, own := rand.New(rand.NewPCG(5, 0)), rand.New(rand.NewPCG(6, uint64(world.Rank())))
	for step := 0; step < 9 && err == nil; step++ {
		block, root := 1+common.IntN(4)*common.IntN(12), common.IntN(world.Size())
		a, b := make([]float64, block*world.Size()), make([]float64, block*world.Size())
		for i := range a {
			a[i] = math.Ldexp(own.Float64()-0.5, own.IntN(30))
		}
		if step%3 == 0 {
			err = world.Alltoall(datatype.Of(a[:block]), datatype.Of(b[:block]))
		} else if err = world.Reduce(unsafe.Pointer(&a[0]), datatype.Of(b), reduce.Sum, root); err == nil {
			err = world.Bcast(datatype.Of(b), root)
		}
		for i := range a {
			a[i] += b[i]
		}
		if err == nil {
			err = world.Allreduce(mpi.InPlace, datatype.Of(a), reduce.Sum)
		}
		sums = append(sums, a...)
	}
	return sums, err
}
