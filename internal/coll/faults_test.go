package coll_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/file"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
	"mpigo/internal/rma"
	"mpigo/provider/sim"
)

const faultRanks = 4

// A victim is one rank of a job whose network fails. All ranks make all their calls, whatever errors they get.
type victim struct {
	comm   *mpi.Comm
	win    *rma.Win
	file   *file.File
	random *rand.Rand // the same in all ranks
	errs   []error
	failed *atomic.Int32
}

func filled(length, value int) []int { return slices.Repeat([]int{value}, length) }

// check takes an operation's outcome: an error that speaks of the fault, or the right data.
func (v *victim) check(what string, err error, got []int, want int) {
	switch class := mpierr.ClassOf(err); {
	case class == mpierr.ProcAborted || class == mpierr.NotSame:
		v.failed.Add(1)
	case err != nil:
		v.errs = append(v.errs, fmt.Errorf("%s: %w", what, err))
	case slices.ContainsFunc(got, func(x int) bool { return x != want }):
		v.errs = append(v.errs, fmt.Errorf("%s succeeded with %v, not %d", what, got[:min(len(got), 8)], want))
	}
}

// later returns what waits for a request, and checks it.
func (v *victim) later(what string, got []int, want int) func(*mpi.Request, error) func() {
	return func(r *mpi.Request, err error) func() {
		return func() {
			if err == nil {
				_, err = r.Wait()
			}
			v.check(what, err, got, want)
		}
	}
}

// start begins one random operation, and returns what ends it.
func (v *victim) start(step int) []func() {
	c, rank := v.comm, v.comm.Rank()
	length, distance := []int{1, 30, 700, 3000}[v.random.IntN(4)], 1+v.random.IntN(faultRanks-1)
	to, from := (rank+distance)%faultRanks, (rank+faultRanks-distance)%faultRanks
	out, in := datatype.Of(filled(length, step)), make([]int, length)
	switch v.random.IntN(9) {
	case 0:
		return []func(){v.later("Irecv", in, step)(c.Irecv(datatype.Of(in), from, step)), v.later("Isend", nil, 0)(c.Isend(out, to, step))}
	case 1:
		sent := v.later("Isend", nil, 0)(c.Isend(out, to, step))
		message, _, err := c.Mprobe(from, step)
		if err == nil {
			_, err = message.Recv(datatype.Of(in))
		}
		v.check("Mrecv", err, in, step)
		return []func(){sent}
	case 2:
		v.check("Send", c.Send(datatype.Of([]int{step}), to, step), nil, 0)
		return []func(){v.later("Irecv from any", in[:1], step)(c.Irecv(datatype.Of(in[:1]), mpi.AnySource, step))}
	case 3:
		v.check("Allreduce", c.Allreduce(out.Base, datatype.Of(in), reduce.Sum), in, faultRanks*step)
	case 4:
		return []func(){v.later("Iallreduce", in, faultRanks*step)(c.Iallreduce(out.Base, datatype.Of(in), reduce.Sum))}
	case 5:
		if rank == distance {
			in = filled(length, step)
		}
		return []func(){v.later("Ibcast", in, step)(c.Ibcast(datatype.Of(in), distance))}
	case 6:
		return []func(){v.later("Rget", in, to)(v.win.Rget(datatype.Of(in), rma.Target{Rank: to, Count: len(in), Type: datatype.Int64}))}
	case 7:
		return []func(){v.later("Iwrite", nil, 0)(v.file.Iwrite(file.Shared(), out))}
	case 8:
		v.check("Barrier", c.Barrier(), nil, 0)
	}
	return nil
}

func (v *victim) run() {
	var pending []func()
	for step := 1; step <= 30; step++ {
		pending = append(pending, v.start(step)...)
		for len(pending) > 0 && (step == 30 || v.random.IntN(3) == 0) {
			pending[0]()
			pending = pending[1:]
		}
	}
	v.comm.Free()
}

func newVictim(world *mpi.Comm, path string) (v *victim, err error) {
	v = new(victim)
	v.comm, _ = world.Dup()
	v.win, err = rma.Create(world, datatype.Of(filled(3000, world.Rank())).Base, 3000*8, 8, nil)
	if err != nil {
		return nil, err
	}
	v.file, err = file.Open(world, path, file.Create|file.WriteOnly, nil)
	if err != nil {
		return nil, err
	}
	return v, errors.Join(v.win.LockAll(rma.NoCheck), v.comm.Barrier(), world.Barrier())
}

// progressUntilAll serves the other ranks until each has come here.
func progressUntilAll(e *engine.Engine, arrived *atomic.Int32) {
	for arrived.Add(1); arrived.Load() < faultRanks; runtime.Gosched() {
		e.Progress()
	}
}

func TestEveryRequestEndsWhenTheNetworkFails(t *testing.T) {
	path, goroutines := filepath.Join(t.TempDir(), "file"), runtime.NumGoroutine()
	var failed atomic.Int32
	for seed := range uint64(150) {
		var ready, done, clean atomic.Int32
		job := mpitest.Job{Ranks: faultRanks, RanksPerHost: 2, Limit: 30 * time.Second, Environ: []string{"MPIGO_EAGER_LIMIT=8K", "MPIGO_COLLECTIVE_SHARED_AFTER=0"},
			Network: sim.Options{Seed: seed, MaxDelay: 2, Window: 4, Fault: sim.DrawFault(seed, faultRanks, 60)}}
		var shared *arena
		if seed%3 == 0 {
			shared, job.RanksPerHost = new(arena), 0
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			job.RunEndpoints(t, func(p *mpi.Process, endpoint *sim.Endpoint) error {
				if err := p.Init(mpi.ThreadSingle); err != nil {
					return err
				}
				shared.join(p)
				v, err := newVictim(p.World(), path)
				if err != nil {
					return err
				}
				e := p.Engine()
				progressUntilAll(e, &ready)
				before, open := e.Counts(), map[*engine.Request]bool{}
				e.Observer = func(x engine.Transfer) { open[x.Request] = x.Phase != engine.Ended }
				endpoint.StartFaultCountdown()
				v.random, v.failed = rand.New(rand.NewPCG(seed, 1)), &failed
				v.run()
				progressUntilAll(e, &done)
				for began := time.Now(); findLeak(e, before, open) != nil && time.Since(began) < 10*time.Second; runtime.Gosched() {
					e.Progress() // the last notices and answers may still be on their way
				}
				leak := findLeak(e, before, open)
				progressUntilAll(e, &clean)
				return errors.Join(append(v.errs, leak)...)
			})
		})
	}
	if failed.Load() < 1000 {
		t.Errorf("only %d operations met a fault", failed.Load())
	}
	for began := time.Now(); runtime.NumGoroutine() > goroutines; runtime.Gosched() {
		if time.Since(began) > 10*time.Second {
			t.Fatalf("%d goroutines are left of %d", runtime.NumGoroutine(), goroutines)
		}
	}
}

// findLeak allows for rank 0's standing receive for the file's shared pointer.
func findLeak(e *engine.Engine, before engine.Counts, open map[*engine.Request]bool) error {
	for r := range e.Posted() {
		delete(open, r)
	}
	after := e.Counts()
	for r, unended := range open {
		if unended {
			return fmt.Errorf("a request never ended: %+v", r.Envelope)
		}
	}
	if after.Posted > before.Posted || after.UnderWay > before.UnderWay {
		return fmt.Errorf("the engine holds %+v, and held %+v", after, before)
	}
	return nil
}
