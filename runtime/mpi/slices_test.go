// Package api holds mpigo to its promises: the Go API, the exported symbols and the list of procedures.
package mpi_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mpigo/internal/mpi/mpitest"
	"mpigo/runtime/file"
	"mpigo/runtime/mpi"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/reduce"
	"mpigo/runtime/rma"
)

// A record has padding in its middle and at its end.
type record struct {
	Flag  bool
	Point [2]struct {
		X float64
		n int16
	}
	Z    complex64
	Last uint8
}

func recordOf(n int) (r record) {
	r.Flag, r.Point[1].X, r.Point[0].n, r.Z, r.Last = n%2 == 1, float64(n), int16(-n), complex(1, float32(n)), uint8(n)
	return r
}

func records(numbers ...int) []record {
	all := []record{}
	for _, n := range numbers {
		all = append(all, recordOf(n))
	}
	return all
}

// A checker stops nothing, so that no rank is left waiting.
type checker struct {
	*testing.T
	world *mpi.Comm
}

func (c checker) same(err error, got, want any) {
	c.Helper()
	if err != nil || !reflect.DeepEqual(got, want) {
		c.Errorf("rank %d: got %v (error %v), want %v", c.world.Rank(), got, err, want)
	}
}

func (c checker) wait(r *mpi.Request, err error) error {
	if err == nil {
		_, err = r.Wait()
	}
	return err
}

func onRanks(t *testing.T, ranks int, body func(c checker, world *mpi.Comm, rank int)) {
	run(t, mpitest.Job{Ranks: ranks}, func(world *mpi.Comm) error {
		body(checker{t, world}, world, world.Rank())
		return nil
	})
}

func typeError[T any]() error {
	_, err := mpi.TypeOf[T]()
	return err
}

func TestTypesWithPointersAreRefused(t *testing.T) {
	for want, err := range map[string]error{
		"a string": typeError[string](), "a *int": typeError[*int](), "a []uint8": typeError[[]byte](),
		"a interface {}": typeError[any](), "a func()": typeError[[0]func()](), "a chan int": typeError[struct{ _ chan int }](),
		"[i].M cannot": typeError[[2]struct{ M map[int]int }](),
	} {
		if !errors.Is(err, mpierr.Type) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error of class Type with %q", err, want)
		}
	}
}

func TestMessages(t *testing.T) {
	onRanks(t, 3, func(c checker, world *mpi.Comm, rank int) {
		next, previous := (rank+1)%3, (rank+2)%3
		ring := records(rank, 10)
		status, err := mpi.Sendrecv(world, ring, next, 1, ring, previous, 1)
		c.same(err, []any{ring, mpi.Count[record](status)}, []any{records(previous, 10), 2})

		got := make([]record, 2)
		receiving, _ := mpi.Irecv(world, got, previous, 2)
		sending, _ := mpi.Isend(world, records(rank), next, 2)
		requests, order := []*mpi.Request{receiving, nil, sending}, []int(nil)
		for range 3 {
			index, _, err := mpi.WaitAny(requests)
			c.same(err, nil, nil)
			order = append(order, index)
		}
		slices.Sort(order)
		c.same(nil, []any{order, got[0]}, []any{[]int{mpi.Undefined, 0, 2}, recordOf(previous)})

		sending, _ = mpi.Isend(world, []byte("three"), next, 3)
		_, _, err = mpi.RecvNew[int32](world, previous, 3)
		c.same(nil, mpierr.ClassOf(err), mpierr.Type)
		text, _, err := mpi.RecvNew[byte](world, previous, 3)
		c.same(err, string(text), "three")

		receiving, _ = mpi.Irecv(world, make([]int, 1), previous, 4)
		c.same(mpi.Send(world, []int{1, 2}, next, 4), nil, nil)
		statuses, err := mpi.WaitAll(receiving, nil, sending)
		c.same(nil, []any{mpierr.ClassOf(err), statuses[1], receiving.Active()}, []any{mpierr.Truncate, (mpi.Status{Source: mpi.AnySource, Tag: mpi.AnyTag}), false})
	})
}

func TestCollectivesThatMove(t *testing.T) {
	onRanks(t, 3, func(c checker, world *mpi.Comm, rank int) {
		counts, starts := []int{2, 0, 1}, []int{0, 2, 2}
		one := records(rank)
		c.same(mpi.Bcast(world, one, 2), one, records(2))

		var all []record
		if rank == 1 {
			all = make([]record, 3)
		}
		if err := mpi.Gather(world, records(rank), all, 1); rank == 1 {
			c.same(err, all, records(0, 1, 2))
		}
		c.same(c.wait(mpi.Iscatter(world, all, one, 1)), one, records(rank))
		part := make([]record, counts[rank])
		c.same(mpi.Scatterv(world, all, counts, part, 1), part, records(0, 1, 2)[starts[rank]:][:counts[rank]])
		clear(all)
		if err := mpi.Gatherv(world, part, all, counts, 1); rank == 1 {
			c.same(err, all, records(0, 1, 2))
		}

		all = records(rank, rank, rank)
		c.same(mpi.Allgather(world, all[rank:rank+1], all), all, records(0, 1, 2))
		all = records(rank, rank, rank)
		c.same(mpi.Allgatherv(world, all[starts[rank]:][:counts[rank]], all, counts), all, records(0, 0, 2))
		all = records(10*rank, 10*rank+1, 10*rank+2)
		c.same(mpi.Alltoall(world, all, all), all, records(rank, 10+rank, 20+rank))
		mine := slices.Repeat([]int{counts[rank]}, 3)
		got := make([]record, 3*counts[rank])
		want := [][]record{records(0, 0, 1, 1, 2, 2), {}, records(0, 1, 2)}[rank]
		c.same(c.wait(mpi.Ialltoallv(world, records(rank, rank, rank), counts, got, mine)), got, want)
	})
}

func TestReductions(t *testing.T) {
	type digits struct {
		Count uint8
		Value int64
	}
	join, _ := mpi.NewOp(func(a, b digits) digits {
		for range b.Count {
			a.Value *= 10
		}
		return digits{a.Count + b.Count, a.Value + b.Value}
	}, false)
	onRanks(t, 4, func(c checker, world *mpi.Comm, rank int) {
		joined := slices.Repeat([]digits{{1, int64(rank + 1)}}, 5000)
		c.same(mpi.Allreduce(world, joined, joined, join), joined, slices.Repeat([]digits{{4, 1234}}, 5000))
		vector, err := mpi.AllreduceValue(world, [2]float32{1, float32(rank)}, reduce.Sum)
		c.same(err, vector, [2]float32{4, 6})
		best, err := mpi.AllreduceValue(world, mpi.Located[float64]{Value: float64(rank % 3), Index: int32(rank)}, reduce.MaxLoc)
		c.same(err, best, mpi.Located[float64]{Value: 2, Index: 2})

		sums := []int{rank + 1}
		c.same(mpi.Scan(world, sums, sums, reduce.Sum), sums[0], (rank+1)*(rank+2)/2)
		sums[0] = 0
		c.same(c.wait(mpi.Iexscan(world, []int{1}, sums, reduce.Sum)), sums[0], rank)
		if rank != 3 {
			sums = nil
		}
		if err := mpi.Reduce(world, []int{rank}, sums, reduce.Max, 3); rank == 3 {
			c.same(err, sums[0], 3)
		}
		all := []int{0, 1, 2, 3}
		c.same(mpi.ReduceScatter(world, all, all[:1], []int{1, 1, 1, 1}, reduce.Sum), all[0], 4*rank)

		_, err = mpi.AllreduceValue(world, 1, join)
		c.same(nil, mpierr.ClassOf(err), mpierr.Op)
	})
}

func TestCollectivesBetweenGroups(t *testing.T) {
	onRanks(t, 3, func(c checker, world *mpi.Comm, rank int) {
		side := min(rank, 1)
		group, _ := world.Split(side, 0)
		inter, err := group.CreateIntercomm(0, world, 1-side, 0)
		c.same(err, nil, nil)
		got := make([]int, 2-side)
		c.same(mpi.Allgather(inter, []int{rank}, got), got, [][]int{{1, 2}, {0}}[side])
		if side == 0 {
			c.same(mpi.Reduce(inter, nil, got[:1], reduce.Sum, mpi.Root), got[0], 3)
			c.same(mpi.Gather(inter, nil, got, mpi.Root), got, []int{10, 20})
		} else {
			c.same(mpi.Reduce(inter, []int{rank}, nil, reduce.Sum, 0), nil, nil)
			c.same(mpi.Gather(inter, []int{10 * rank}, nil, 0), nil, nil)
		}
	})
}

func TestWrongLengthsAreRefused(t *testing.T) {
	onRanks(t, 2, func(c checker, world *mpi.Comm, rank int) {
		three, other := make([]int, 3), make([]int, 4)
		for i, test := range []struct {
			err  error
			want mpierr.Class
		}{
			{mpi.Allreduce(world, three, other, reduce.Sum), mpierr.Count},
			{mpi.Allreduce(world, other[1:], other[:3], reduce.Sum), mpierr.Buffer},
			{mpi.Allreduce(world, three, three, nil), mpierr.Op},
			{mpi.Allgather(world, three, other), mpierr.Count},
			{mpi.Allgather(world, other[:1], three), mpierr.Count},
			{mpi.Allgather(world, other[1:3], other), mpierr.Buffer},
			{mpi.Allgatherv(world, other[:2], three, []int{2, 2}), mpierr.Count},
			{mpi.Allgatherv(world, nil, three, nil), mpierr.Arg},
			{mpi.Scatterv(world, three, []int{-1, 1}, nil, rank), mpierr.Count},
			{mpi.Alltoall(world, three, other), mpierr.Count},
			{mpi.ReduceScatter(world, other, three[:1], []int{2, 2}, reduce.Sum), mpierr.Count},
			{mpi.Gather(world, three, nil, 2), mpierr.Root},
			{mpi.Bcast(world, []string{""}, 0), mpierr.Type},
		} {
			c.same(nil, fmt.Sprint(i, mpierr.ClassOf(test.err)), fmt.Sprint(i, test.want))
		}
	})
}

func TestWindows(t *testing.T) {
	onRanks(t, 3, func(c checker, world *mpi.Comm, rank int) {
		next, previous := (rank+1)%3, (rank+2)%3
		mine, got := records(0, rank), make([]record, 1)
		w, err := rma.Expose(world, mine, nil)
		c.same(err, nil, nil)
		err = errors.Join(w.Fence(0), w.Put(records(10+rank), next, 0), w.Get(got, next, 1), w.Fence(0))
		c.same(err, []any{w.Local(), got}, []any{records(10+previous, rank), records(next)})
		c.same(nil, mpierr.ClassOf(w.Put(mine, next, 1)), mpierr.RMARange)
		c.same(errors.Join(w.Fence(0), w.Free()), nil, nil)

		numbers, err := rma.NewWindow[int32](world, 2, nil)
		c.same(err, nil, nil)
		former := int32(-1)
		err = errors.Join(numbers.Fence(0), numbers.Accumulate([]int32{5}, next, 0, reduce.Sum),
			numbers.CompareAndSwap(0, 9, &former, next, 1), numbers.Fence(0))
		c.same(err, []any{numbers.Local(), former}, []any{[]int32{5, 9}, int32(0)})
		c.same(numbers.Free(), nil, nil)

		alone, err := world.Split(rank, 0) // simulated ranks share no memory
		c.same(err, nil, nil)
		shared, err := rma.NewSharedWindow[int32](alone, 2, nil)
		c.same(err, nil, nil)
		shared.Local()[1] = 7
		seen, err := shared.Of(0)
		c.same(err, seen, []int32{0, 7})
		c.same(shared.Free(), nil, nil)

		_, err = rma.NewWindow[int64](world, 1<<61, nil)
		c.same(nil, mpierr.ClassOf(err), mpierr.NoMem)
	})
}

func TestFilesHoldWhatEncodingBinaryWrites(t *testing.T) {
	name := filepath.Join(t.TempDir(), "records")
	onRanks(t, 3, func(c checker, world *mpi.Comm, rank int) {
		f, err := file.Open(world, name, file.ReadWrite|file.Create, nil)
		c.same(errors.Join(err, file.SetViewOf[record](f, 0, "external32")), nil, nil)
		n, err := file.WriteAll(f, file.At(2*rank), records(2*rank, 2*rank+1))
		c.same(errors.Join(err, f.Sync(), world.Barrier()), n, 2)
		got := make([]record, 4)
		n, err = file.Read(f, file.At(3), got)
		c.same(err, got[:n], records(3, 4, 5))
		c.same(c.wait(file.IreadAll(f, file.Individual(), got)), got, records(0, 1, 2, 3))
		c.same(f.Close(), nil, nil)
	})
	want, _ := binary.Append(nil, binary.BigEndian, records(0, 1, 2, 3, 4, 5))
	if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the file holds % x (%v), want % x", got, err, want)
	}
}

func TestSlicesGoToTheHeapAndCostNothingMore(t *testing.T) {
	kept := records(1)
	for want, use := range []func(){
		func() { mpi.BufferOf(kept) },
		func() { var local [4]int; mpi.BufferOf(local[:]) },
	} {
		if got := testing.AllocsPerRun(10, use); got != float64(want) {
			t.Errorf("%v allocations, want %d", got, want)
		}
	}
}
