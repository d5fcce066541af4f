package mpi_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	innermpi "mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/runtime/mpi"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/reduce"
)

// run runs a simulated job.
func run(t *testing.T, job mpitest.Job, body func(*mpi.Comm) error) {
	t.Helper()
	job.Level = innermpi.ThreadMultiple
	job.Run(t, func(world *innermpi.Comm) error { return body((*mpi.Comm)(world)) })
}

func inGoroutines(n int, body func(i int) error) error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { errs[i] = body(i) })
	}
	group.Wait()
	return errors.Join(errs...)
}

func TestAnyGoroutineMayCall(t *testing.T) {
	run(t, mpitest.Job{Ranks: 3}, func(world *mpi.Comm) error {
		comms := []*mpi.Comm{must(world.Dup()), must(world.Dup()), must(world.Dup()), must(world.Dup())}
		next, previous := (world.Rank()+1)%3, (world.Rank()+2)%3
		return inGoroutines(len(comms), func(i int) error {
			for round := range 50 {
				length := []int{1, 3000, 20000}[round%3]
				send, recv := slices.Repeat([]int{100*world.Rank() + i}, length), make([]int, length)
				must(mpi.Sendrecv(world, send, next, i, recv, previous, i))
				if sum := must(mpi.AllreduceValue(comms[i], i, reduce.Sum)); sum != 3*i || recv[length-1] != 100*previous+i {
					return fmt.Errorf("goroutine %d got %d, and the sum %d", i, recv[length-1], sum)
				}
			}
			return nil
		})
	})
}

func TestCollectivesAtOnceOnOneCommunicatorAreRefused(t *testing.T) {
	run(t, mpitest.Job{Ranks: 2}, func(world *mpi.Comm) error {
		if world.Rank() == 1 {
			must(mpi.Recv[int](world, nil, 0, 0))
			return world.Barrier()
		}
		outcomes := make(chan error, 2)
		for range 2 {
			go func() { outcomes <- world.Barrier() }()
		}
		if err := <-outcomes; err == nil || !strings.Contains(err.Error(), "two goroutines") {
			return fmt.Errorf("the second barrier gave %v", err)
		}
		return errors.Join(mpi.Send[int](world, nil, 1, 0), <-outcomes)
	})
}

func TestWaitsEndWithTheirContext(t *testing.T) {
	run(t, mpitest.Job{Ranks: 2}, func(world *mpi.Comm) error {
		if world.Rank() == 1 {
			return errors.Join(world.Barrier(), mpi.Send(world, []int{7}, 0, 0), mpi.Send(world, []int{8}, 0, 1))
		}
		got := []int{0, 0}
		request := must(mpi.Irecv(world, got[:1], 1, 0))
		for name, wait := range map[string]func(context.Context) error{
			"Wait":    func(ctx context.Context) error { return second(request.WaitContext(ctx)) },
			"WaitAll": func(ctx context.Context) error { return second(mpi.WaitAllContext(ctx, nil, request)) },
			"Recv":    func(ctx context.Context) error { return second(mpi.RecvContext(ctx, world, got[1:], 1, 1)) },
			"Probe":   func(ctx context.Context) error { return second(world.ProbeContext(ctx, 1, 1)) },
			"WaitAny": func(ctx context.Context) error {
				_, _, err := mpi.WaitAnyContext(ctx, []*mpi.Request{request})
				return err
			},
		} {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
			defer cancel()
			if err := wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("%s gave %v", name, err)
			}
		}
		select {
		case <-request.Done():
			return errors.New("the request is done before its message was sent")
		default:
		}
		err := world.Barrier()
		<-request.Done()
		must(request.Wait())
		must(mpi.RecvContext(t.Context(), world, got[1:], 1, 1))
		if !slices.Equal(got, []int{7, 8}) {
			return fmt.Errorf("after the waits that ended, %v came", got)
		}
		return err
	})
}

func second[T any](_ T, err error) error { return err }

func TestOtherNumbersAreAnError(t *testing.T) {
	type mixed struct {
		N int32
		X float64
	}
	type other struct {
		X float64
		N int32
	}
	run(t, mpitest.Job{Ranks: 1}, func(world *mpi.Comm) error {
		for i, c := range []struct {
			err  error
			want string
		}{
			{pass[float64, int](world, 1), "holds float64, but the slice is of int"},
			{pass[float64, int](world, 100000), "holds float64"},
			{pass[int32, float32](world, 1), "holds int32"},
			{pass[mixed, other](world, 1), "other fields"},
			{pass[mixed, [2]float64](world, 1), "a struct of mixed numbers"},
			{pass[int, int64](world, 1), ""},
			{pass[[1]float64, struct{ X float64 }](world, 1), ""},
			{pass[byte, int](world, 1), ""},
			{pass[mixed, mixed](world, 1), ""},
		} {
			if c.want == "" && c.err != nil || c.want != "" && (!errors.Is(c.err, mpierr.Type) || !strings.Contains(c.err.Error(), c.want)) {
				return fmt.Errorf("case %d gave %v, and not %q", i, c.err, c.want)
			}
		}
		return nil
	})
}

func pass[From, To any](c *mpi.Comm, length int) error {
	sending := must(mpi.Isend(c, make([]From, length), 0, 0))
	_, err := mpi.Recv(c, make([]To, length), 0, 0)
	must(sending.Wait())
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
