package mpi_test

import (
	"fmt"
	"slices"
	"testing"

	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/reduce"
)

func completed(r *mpi.Request, err error) error {
	if err == nil {
		_, err = r.Wait()
	}
	return err
}

// Rank r gives 10r+1, 10r+2 and 10r+3, or the first few of them.
func TestCollectivesOnSlices(t *testing.T) {
	type call func(c *mpi.Comm, send, recv []int32) error
	type start func(c *mpi.Comm, send, recv []int32) (*mpi.Request, error)
	counts, ones := []int{2, 0, 1}, []int{1, 1, 1}
	own := func(c *mpi.Comm, send []int32) []int32 { return send[:counts[c.Rank()]] }
	filled := func(recv, send []int32) []int32 { return recv[:copy(recv, send)] }
	for name, test := range map[string]struct {
		blocking    call
		nonblocking start
		want        [3][]int32
	}{
		"Bcast": {func(c *mpi.Comm, s, r []int32) error { return mpi.Bcast(c, filled(r, s), 1) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Ibcast(c, filled(r, s), 1) },
			[3][]int32{{11}, {11}, {11}}},
		"Gather": {func(c *mpi.Comm, s, r []int32) error { return mpi.Gather(c, s[:1], r, 1) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Igather(c, s[:1], r, 1) },
			[3][]int32{1: {1, 11, 21}}},
		"Gatherv": {func(c *mpi.Comm, s, r []int32) error { return mpi.Gatherv(c, own(c, s), r, counts, 1) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Igatherv(c, own(c, s), r, counts, 1) },
			[3][]int32{1: {1, 2, 21}}},
		"Scatter": {func(c *mpi.Comm, s, r []int32) error { return mpi.Scatter(c, s, r, 1) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Iscatter(c, s, r, 1) },
			[3][]int32{{11}, {12}, {13}}},
		"Scatterv": {func(c *mpi.Comm, s, r []int32) error { return mpi.Scatterv(c, s, counts, r, 1) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Iscatterv(c, s, counts, r, 1) },
			[3][]int32{{11, 12}, {}, {13}}},
		"Allgather": {func(c *mpi.Comm, s, r []int32) error { return mpi.Allgather(c, s[:1], r) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Iallgather(c, s[:1], r) },
			[3][]int32{{1, 11, 21}, {1, 11, 21}, {1, 11, 21}}},
		"Allgatherv": {func(c *mpi.Comm, s, r []int32) error { return mpi.Allgatherv(c, own(c, s), r, counts) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Iallgatherv(c, own(c, s), r, counts) },
			[3][]int32{{1, 2, 21}, {1, 2, 21}, {1, 2, 21}}},
		"Alltoall": {mpi.Alltoall[int32], mpi.Ialltoall[int32], [3][]int32{{1, 11, 21}, {2, 12, 22}, {3, 13, 23}}},
		"Alltoallv": {func(c *mpi.Comm, s, r []int32) error { return mpi.Alltoallv(c, s, ones, r, ones) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Ialltoallv(c, s, ones, r, ones) },
			[3][]int32{{1, 11, 21}, {2, 12, 22}, {3, 13, 23}}},
		"Reduce": {func(c *mpi.Comm, s, r []int32) error { return mpi.Reduce(c, s, r, reduce.Sum, 1) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Ireduce(c, s, r, reduce.Sum, 1) },
			[3][]int32{1: {33, 36, 39}}},
		"Allreduce": {func(c *mpi.Comm, s, r []int32) error { return mpi.Allreduce(c, s[:1], r, reduce.Max) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Iallreduce(c, s[:1], r, reduce.Max) },
			[3][]int32{{21}, {21}, {21}}},
		"ReduceScatter": {func(c *mpi.Comm, s, r []int32) error { return mpi.ReduceScatter(c, s, r, counts, reduce.Sum) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) {
				return mpi.IreduceScatter(c, s, r, counts, reduce.Sum)
			},
			[3][]int32{{33, 36}, {}, {39}}},
		"Scan": {func(c *mpi.Comm, s, r []int32) error { return mpi.Scan(c, s[:1], r, reduce.Sum) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Iscan(c, s[:1], r, reduce.Sum) },
			[3][]int32{{1}, {12}, {33}}},
		"Exscan": {func(c *mpi.Comm, s, r []int32) error { return mpi.Exscan(c, s[:1], r, reduce.Sum) },
			func(c *mpi.Comm, s, r []int32) (*mpi.Request, error) { return mpi.Iexscan(c, s[:1], r, reduce.Sum) },
			[3][]int32{{0}, {1}, {12}}},
	} {
		waited := func(c *mpi.Comm, send, recv []int32) error { return completed(test.nonblocking(c, send, recv)) }
		mpitest.Job{Ranks: 3}.Run(t, func(world *mpi.Comm) error {
			base, want := int32(10*world.Rank()), test.want[world.Rank()]
			for form, do := range []call{test.blocking, waited} {
				got := make([]int32, len(want))
				if err := do(world, []int32{base + 1, base + 2, base + 3}, got); err != nil || !slices.Equal(got, want) {
					return fmt.Errorf("%s, form %d: got %v and %v, want %v", name, form, got, err, want)
				}
			}
			return nil
		})
	}
}
