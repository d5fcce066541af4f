package mpi_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/provider/sim"
	"mpigo/runtime/info"
)

// addresses checks, by messages, the world ranks of those whom c addresses.
func addresses(c, world *mpi.Comm, want []int) error {
	got := make([]int64, len(want))
	if err := c.Allgather(datatype.Of([]int64{int64(world.Rank())}), datatype.Of(got[:1])); err != nil {
		return err
	}
	if !slices.EqualFunc(got, want, func(g int64, w int) bool { return int(g) == w }) {
		return fmt.Errorf("the members are %v, want %v", got, want)
	}
	return nil
}

func onSeveralSizes(t *testing.T, body func(world *mpi.Comm, random *rand.Rand) error) {
	for _, ranks := range []int{2, 3, 8, 13} {
		job := mpitest.Job{Ranks: ranks, RanksPerHost: 3, Network: sim.Options{Seed: uint64(ranks), MaxDelay: 4}}
		job.Run(t, func(world *mpi.Comm) error { return body(world, rand.New(rand.NewPCG(1, uint64(ranks)))) })
	}
}

func TestRandomNestedSplitsKeepOrderAndNeverShareAContext(t *testing.T) {
	var owners sync.Map // from a job's context to the communicator that has it
	onSeveralSizes(t, func(world *mpi.Comm, _ *rand.Rand) error {
		for round := range 5 {
			c, members := world, make([]int, world.Size())
			for rank := range members {
				members[rank] = rank
			}
			for depth := range 3 {
				draw := func(rank, what int) int {
					return rand.New(rand.NewPCG(uint64(rank), uint64(100*round+10*depth+what))).IntN(2 + what)
				}
				part, err := c.Split(draw(world.Rank(), 0), draw(world.Rank(), 1))
				if err != nil {
					return err
				}
				members = slices.DeleteFunc(members, func(rank int) bool { return draw(rank, 0) != draw(world.Rank(), 0) })
				slices.SortStableFunc(members, func(a, b int) int { return draw(a, 1) - draw(b, 1) })
				name := fmt.Sprint(round, depth, members)
				if owner, _ := owners.LoadOrStore([2]uint64{uint64(world.Size()), part.Context()}, name); owner != name {
					return fmt.Errorf("%v and %v share a context", owner, name)
				}
				c = part
				if addresses(c, world, members) != nil {
					return fmt.Errorf("split %s has other members", name)
				}
			}
		}
		return nil
	})
}

func TestOverlappingGroupsUnderOneTag(t *testing.T) {
	onSeveralSizes(t, func(world *mpi.Comm, random *rand.Rand) error {
		var made []*mpi.Comm
		var lists [][]int
		for round := range 12 { // leaders run ahead, since they wait for nobody
			members := random.Perm(world.Size())[:1+random.IntN(world.Size())]
			g, err := world.Group().Include(members)
			if err != nil {
				return err
			}
			if g.Rank() == mpi.Undefined {
				continue
			}
			var c *mpi.Comm
			if round%2 == 0 {
				c, err = world.CreateGroup(g, 0)
			} else {
				c, err = mpi.CommFromGroup(g, "same", nil)
			}
			if err != nil {
				return err
			}
			made, lists = append(made, c), append(lists, members)
		}
		for i, c := range made {
			if err := cmp.Or(addresses(c, world, lists[i]), c.Free()); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestIntercommunicatorsOfRandomGroupsMerge(t *testing.T) {
	onSeveralSizes(t, func(world *mpi.Comm, random *rand.Rand) error {
		for range 4 {
			order, cut := random.Perm(world.Size()), 1+random.IntN(world.Size()-1)
			ours, theirs, high := order[:cut], order[cut:], slices.Contains(order[cut:], world.Rank())
			if high {
				ours, theirs = theirs, ours
			}
			local, err := world.Split(ours[0], slices.Index(ours, world.Rank()))
			if err != nil {
				return err
			}
			inter, err := local.CreateIntercomm(len(ours)-1, world, theirs[len(theirs)-1], 0)
			if err != nil {
				return err
			}
			merged, err := inter.Merge(high)
			if err != nil {
				return err
			}
			if err := cmp.Or(addresses(inter, world, theirs), addresses(merged, world, order), inter.Disconnect()); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestSplitTypesFollowHosts(t *testing.T) {
	mpitest.Job{Ranks: 8, RanksPerHost: 3}.Run(t, func(world *mpi.Comm) error {
		first, hints := world.Rank()/3*3, info.New()
		for _, kind := range []mpi.SplitType{mpi.SplitShared, mpi.SplitHardware, mpi.SplitGuidedHardware} {
			host, err := world.SplitType(kind, 0, hints)
			if err != nil {
				return err
			}
			if err := addresses(host, world, []int{first, first + 1, first + 2}[:min(3, 8-first)]); err != nil {
				return fmt.Errorf("split type %d: %w", kind, err)
			}
		}
		if chosen, _ := hints.Get("mpi_hw_resource_type"); chosen != "hwloc://Machine" {
			return fmt.Errorf("the unguided split chose %q", chosen)
		}
		return nil
	})
}

func TestDistGraphDeliversEveryEdgeToBothEnds(t *testing.T) {
	onSeveralSizes(t, func(world *mpi.Comm, random *rand.Rand) error {
		var sources []int
		var given, in, out mpi.Edges
		given.Weights = []int{}
		for weight := range 5 * world.Size() { // rising with the giver, as the edges will be ordered
			from, to := random.IntN(world.Size()), random.IntN(world.Size())
			if weight/10 == world.Rank() {
				sources, given.Ranks, given.Weights = append(sources, from), append(given.Ranks, to), append(given.Weights, weight)
			}
			if to == world.Rank() {
				in.Ranks, in.Weights = append(in.Ranks, from), append(in.Weights, weight)
			}
			if from == world.Rank() {
				out.Ranks, out.Weights = append(out.Ranks, to), append(out.Weights, weight)
			}
		}
		graph, err := world.CreateDistGraph(sources, given, nil)
		if err != nil {
			return err
		}
		gotIn, gotOut, err := graph.DistGraphEdges()
		if got, want := fmt.Sprint(gotIn, gotOut), fmt.Sprint(in, out); got != want {
			return fmt.Errorf("the edges are %s, want %s", got, want)
		}
		return err
	})
}

func TestCallbacksMayChangeTheAttributes(t *testing.T) {
	var attributes mpi.Attributes
	var deleted []any
	refusal := errors.New("refused")
	plain := &mpi.Key{Delete: func(_, value any) error { deleted = append(deleted, value); return nil }}
	stubborn := &mpi.Key{Delete: func(_, _ any) error { return refusal }}
	meddling := new(mpi.Key)
	meddling.Delete = func(_, value any) error {
		deleted = append(deleted, value)
		return cmp.Or(attributes.Delete(nil, meddling), attributes.Delete(nil, plain))
	}
	attributes.Set(nil, stubborn, "stubborn")
	attributes.Set(nil, plain, "plain")
	attributes.Set(nil, meddling, "meddling")
	if err := attributes.Clear(nil); err != refusal || !slices.Equal(deleted, []any{"meddling", "plain"}) {
		t.Errorf("Clear returned %v and deleted %v", err, deleted)
	}
	if _, ok := attributes.Get(stubborn); !ok {
		t.Error("the attribute that refused is gone")
	}
}

func TestSessionsInConcurrentGoroutines(t *testing.T) {
	mpitest.Job{Ranks: 3}.RunProcesses(t, func(p *mpi.Process) error {
		use := func(tag string) error {
			session, err := p.NewSession(info.Of("thread_level", "MPI_THREAD_MULTIPLE"))
			if err != nil {
				return err
			}
			p.Enter()
			defer p.Leave()
			g, err := session.Group(mpi.WorldSet)
			if err != nil {
				return err
			}
			c, err := mpi.CommFromGroup(g, tag, nil)
			if err != nil {
				return err
			}
			return cmp.Or(addresses(c, c, []int{0, 1, 2}), c.Disconnect(), session.Finalize())
		}
		var users sync.WaitGroup
		errs := make([]error, 4)
		for i := range errs {
			users.Go(func() { errs[i] = cmp.Or(use(fmt.Sprint(i)), use(fmt.Sprint(i))) })
		}
		users.Wait()
		if p.Live() {
			return errors.New("MPI is live after the last session")
		}
		return cmp.Or(errors.Join(errs...), p.Close())
	})
}

func BenchmarkDupAndFree(b *testing.B) {
	mpitest.Job{Ranks: 1}.Run(b, func(world *mpi.Comm) error {
		for b.Loop() {
			dup, _ := world.Dup()
			dup.Free()
		}
		return nil
	})
}
