// Package survival kills simulated ranks at every frame of a call. It is here since the race detector would make it thirty times slower.
package survival

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
	"mpigo/provider/sim"
)

// A step is a call during which ranks die. It returns what must be the same in all survivors.
// The dead run on, cut off from everybody, and their results are ignored.
type step func(c *mpi.Comm, dies func(rank int) bool) (same string, err error)

// try kills ranks at the given frames, and reports for each whether it got as far as that.
func try(t *testing.T, ranks int, run step, faults ...sim.Fault) (reached []bool) {
	t.Helper()
	victim := func(rank int) int { return slices.IndexFunc(faults, func(f sim.Fault) bool { return f.Rank == rank }) }
	dies := func(rank int) bool { return victim(rank) >= 0 }
	reached = make([]bool, len(faults))
	var answers sync.Map
	var ready atomic.Int32
	job := mpitest.Job{Ranks: ranks, RanksPerHost: 4, Limit: time.Minute, Environ: []string{"MPIGO_SURVIVE=1"},
		Network: sim.Options{Seed: uint64(ranks + faults[0].Frame), MaxDelay: 2, MoreFaults: faults}}
	job.RunEndpoints(t, func(p *mpi.Process, endpoint *sim.Endpoint) error {
		if err := p.Init(mpi.ThreadSingle); err != nil {
			return err
		}
		world := p.World()
		c, _ := world.Dup()
		ready.Add(1)
		for int(ready.Load()) < ranks {
			runtime.Gosched()
		}
		endpoint.StartFaultCountdown()
		same, err := run(c, dies)
		if i := victim(world.Rank()); i >= 0 {
			reached[i] = !endpoint.InjectFaultNow()
			return nil
		}
		answers.Store(same, true)
		if err = errors.Join(err, recoverFrom(world, len(faults)), c.Free(), p.Finalize()); err != nil {
			return fmt.Errorf("with %+v: %w", faults, err)
		}
		return nil
	})
	var all []any
	answers.Range(func(answer, _ any) bool { all = append(all, answer); return true })
	if len(all) != 1 {
		t.Fatalf("on %d ranks with %+v, the survivors got %q", ranks, faults, all)
	}
	return reached
}

// recoverFrom shrinks until a communicator works, which must then have just the survivors.
func recoverFrom(c *mpi.Comm, deaths int) error {
	survivors := c.Size() - deaths
	for {
		c = c.Shrink()
		count := []int{1}
		err := c.Allreduce(mpi.InPlace, datatype.Of(count), reduce.Sum)
		if err == nil && (count[0] != survivors || c.Size() != survivors) || err != nil && !mpierr.NeedsRecovery(err) {
			return fmt.Errorf("%d ranks count %d for %d survivors: %v", c.Size(), count[0], survivors, err)
		}
		if c.Size() == survivors {
			return err
		}
	}
}

func agree(c *mpi.Comm, dies func(int) bool) (string, error) {
	bit := func(rank int) int32 { return 1 << (rank % 31) }
	flag, err := c.Agree(^bit(c.Rank()))
	failed := c.Failed()
	for rank := range c.Size() {
		at, _ := c.Group().TranslateRanks([]int{rank}, failed)
		if flag&bit(rank) != 0 && (!dies(rank) || err == nil || at[0] == mpi.Undefined) {
			return "", fmt.Errorf("the flag %b lacks rank %d, with the error %v", flag, rank, err)
		}
	}
	return fmt.Sprint(flag, mpierr.ClassOf(err)), nil
}

func shrink(c *mpi.Comm, dies func(int) bool) (string, error) {
	shrunk := c.Shrink()
	for rank := range c.Size() {
		if !dies(rank) && !slices.Contains(shrunk.Peers(), int32(rank)) {
			return "", fmt.Errorf("rank %d is left out", rank)
		}
	}
	return fmt.Sprint(shrunk.Peers(), shrunk.Context()), nil
}

// revoke has the last survivor end a receive in all others, and the ranks in between die as they pass that on.
func revoke(c *mpi.Comm, dies func(int) bool) (string, error) {
	last := c.Size() - 1
	for dies(last) {
		last--
	}
	if c.Rank() == last {
		c.Revoke()
	}
	_, err := c.Recv(datatype.OfBytes(nil), last, 0)
	return fmt.Sprint(mpierr.ClassOf(err) == mpierr.Revoked), nil
}

// collective makes a step of a call in which every rank gives ones, and all that it gets must be want.
func collective(call func(c *mpi.Comm, in, out datatype.Buffer, all []int) (got, want int, err error)) step {
	return func(c *mpi.Comm, _ func(int) bool) (string, error) {
		ones, all := slices.Repeat([]int{1}, c.Size()), make([]int, c.Size())
		got, want, err := call(c, datatype.Of(ones[:1:len(ones)]), datatype.Of(all[:1]), all)
		switch {
		case mpierr.ClassOf(err) == mpierr.ProcFailed && c.Failed().Size() > 0:
			return "", nil
		case err == nil && slices.ContainsFunc(all[:got], func(x int) bool { return x != want }):
			return "", fmt.Errorf("it succeeded with %v, not %d", all[:got], want)
		}
		return "", err
	}
}

func atRoot(c *mpi.Comm, n int) int { return n * (1 - min(c.Rank(), 1)) }

func blocks(b datatype.Buffer, n int) mpi.Blocks {
	displs := make([]int, n)
	for i := range displs {
		displs[i] = i
	}
	return mpi.Blocks{Base: b.Base, Type: b.Type, Counts: slices.Repeat([]int{1}, n), Displs: displs}
}

type buffer = datatype.Buffer

var collectives = map[string]func(c *mpi.Comm, in, out buffer, all []int) (got, want int, err error){
	"Barrier": func(c *mpi.Comm, _, _ buffer, _ []int) (int, int, error) { return 0, 0, c.Barrier() },
	"Bcast": func(c *mpi.Comm, _, out buffer, all []int) (int, int, error) {
		all[0] = atRoot(c, 7)
		return 1, 7, c.Bcast(out, 0)
	},
	"Gather": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return atRoot(c, c.Size()), 1, c.Gather(in, out, 0)
	},
	"Gatherv": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return atRoot(c, c.Size()), 1, c.Gatherv(in, blocks(out, c.Size()), 0)
	},
	"Scatter": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) { return 1, 1, c.Scatter(in, out, 0) },
	"Scatterv": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return 1, 1, c.Scatterv(blocks(in, c.Size()), out, 0)
	},
	"Allgather": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) { return c.Size(), 1, c.Allgather(in, out) },
	"Allgatherv": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return c.Size(), 1, c.Allgatherv(in, blocks(out, c.Size()))
	},
	"Alltoall": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) { return c.Size(), 1, c.Alltoall(in, out) },
	"Alltoallv": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return c.Size(), 1, c.Alltoallv(blocks(in, c.Size()), blocks(out, c.Size()))
	},
	"Reduce": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return atRoot(c, 1), c.Size(), c.Reduce(in.Base, out, reduce.Sum, 0)
	},
	"Allreduce": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return 1, c.Size(), c.Allreduce(in.Base, out, reduce.Sum)
	},
	"Iallreduce": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		r, _ := c.Iallreduce(in.Base, out, reduce.Sum)
		_, err := r.Wait()
		return 1, c.Size(), err
	},
	"ReduceScatterBlock": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return 1, c.Size(), c.ReduceScatterBlock(in.Base, out, reduce.Sum)
	},
	"Scan": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return 1, c.Rank() + 1, c.Scan(in.Base, out, reduce.Sum)
	},
	"Exscan": func(c *mpi.Comm, in, out buffer, _ []int) (int, int, error) {
		return min(c.Rank(), 1), c.Rank(), c.Exscan(in.Base, out, reduce.Sum)
	},
	"Split": func(c *mpi.Comm, _, _ buffer, _ []int) (int, int, error) {
		_, err := c.Split(c.Rank()%2, 0)
		return 0, 0, err
	},
	"CreateGroup": func(c *mpi.Comm, _, _ buffer, _ []int) (int, int, error) {
		_, err := c.CreateGroup(c.Group(), 0)
		return 0, 0, err
	},
}

func steps() map[string]step {
	all := map[string]step{"Agree": agree, "Shrink": shrink, "Revoke": revoke}
	for name, call := range collectives {
		all[name] = collective(call)
	}
	return all
}

func death(rank, frame int) sim.Fault { return sim.Fault{Kind: sim.LostRank, Rank: rank, Frame: frame} }

var everySize = flag.Bool("every-size", false, "kill one rank and two in every call on 2 to 9 ranks, and in more calls on 1,024")

func sizes(usual ...int) []int {
	if *everySize {
		return []int{2, 3, 4, 5, 6, 7, 8, 9}
	}
	return usual
}

func TestOneDeathAtEveryFrame(t *testing.T) {
	for name, run := range steps() {
		t.Run(name, func(t *testing.T) {
			for _, ranks := range sizes(2, 5, 9) {
				for rank := range ranks {
					for frame := 1; try(t, ranks, run, death(rank, frame))[0]; frame++ {
					}
				}
			}
		})
	}
}

func TestTwoDeathsAtEveryPairOfFrames(t *testing.T) {
	for name, run := range steps() {
		t.Run(name, func(t *testing.T) {
			usual := 4
			if name == "Agree" || name == "Shrink" {
				usual = 9
			}
			for _, ranks := range sizes(usual) {
				for a := 0; a < ranks && ranks > 2; a++ {
					for b := range a {
						killTwo(t, ranks, run, a, b)
					}
				}
			}
		})
	}
}

func killTwo(t *testing.T, ranks int, run step, a, b int) {
	for first, further := 1, true; further; first++ {
		further = false
		for second := 1; ; second++ {
			reached := try(t, ranks, run, death(a, first), death(b, second))
			further = further || reached[0]
			if !reached[1] {
				break
			}
		}
	}
}

func TestSeededDeathsAmongMany(t *testing.T) {
	all, many := steps(), 128
	if *everySize {
		many = 1024
	}
	for seed, c := range []struct {
		ranks int
		name  string
	}{{1024, "Agree"}, {many, "Shrink"}, {many, "Allreduce"}, {many, "Bcast"}, {100, "Revoke"}, {33, "Agree"}, {33, "Shrink"}, {33, "Alltoall"}} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		try(t, c.ranks, all[c.name], death(0, 1+random.IntN(6)), death(1+random.IntN(c.ranks-1), 1+random.IntN(2)))
	}
}

func TestAgreementWithoutDeathsIsOneTree(t *testing.T) {
	const ranks, depth = 64, 6
	var total atomic.Int64
	mpitest.Job{Ranks: ranks, Environ: []string{"MPIGO_SURVIVE=1"}}.RunEndpoints(t, func(p *mpi.Process, endpoint *sim.Endpoint) error {
		if err := p.Init(mpi.ThreadSingle); err != nil {
			return err
		}
		_, err := p.World().Agree(1)
		frames := endpoint.Sent().Frames
		total.Add(int64(frames))
		if frames > depth {
			return fmt.Errorf("it sent %d frames", frames)
		}
		return errors.Join(err, p.Finalize())
	})
	if total.Load() != 2*(ranks-1) {
		t.Errorf("%d frames were sent", total.Load())
	}
}

// The survivors' votes, with their lists of the dead, are longer than a frame.
func TestMostRanksDieAtOnce(t *testing.T) {
	const ranks = 1024
	var faults []sim.Fault
	for rank := range ranks {
		if rank%256 != 100 {
			faults = append(faults, death(rank, 1))
		}
	}
	try(t, ranks, func(c *mpi.Comm, dies func(int) bool) (string, error) {
		if dies(c.Rank()) {
			return "", nil
		}
		return shrink(c, dies)
	}, faults...)
}
