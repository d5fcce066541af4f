package mpi_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mpigo/internal/mpi/mpitest"
	"mpigo/runtime/mpi"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/reduce"
)

type report struct {
	Name   string
	Counts map[string]int
	When   time.Time
	Next   *report
}

// A stamped embeds a type that encodes itself, but has methods of its own.
type stamped struct {
	time.Time
	Number int
}

func (s stamped) GobEncode() ([]byte, error) { return []byte{byte(s.Number)}, nil }

func (s *stamped) GobDecode(data []byte) error {
	s.Number = int(data[0])
	return nil
}

func reportOf(rank int) report {
	return report{strings.Repeat("é", 3000*rank), map[string]int{"rank": rank}, time.Unix(int64(rank), 0), &report{Name: "inner"}}
}

func differ(got, want any) error {
	if diff := cmp.Diff(want, got); diff != "" {
		return errors.New(diff)
	}
	return nil
}

func TestValuesTravel(t *testing.T) {
	type private struct{ x, y int }
	run(t, mpitest.Job{Ranks: 3}, func(world *mpi.Comm) error {
		rank, all := world.Rank(), []report{reportOf(0), reportOf(1), reportOf(2)}
		gathered := must(mpi.GatherValue(world, all[rank], 2))
		errs := []error{
			differ(must(mpi.BcastValue(world, all[rank], 1)), all[1]),
			differ(must(mpi.BcastValue(world, "", 0)), ""),
			differ(must(mpi.BcastValue(world, &report{}, 0)), &report{}),
			differ(must(mpi.BcastValue(world, &time.Time{}, 0)), &time.Time{}),
			differ(must(mpi.BcastValue(world, stamped{time.Unix(1, 0), 7}, 0)).Number, 7),
			differ(must(mpi.BcastValue(world, (*report)(nil), 0)), (*report)(nil)),
			differ(must(mpi.BcastValue(world, private{rank, 5}, 2)) == private{2, 5}, true),
			differ(must(mpi.AllgatherValue(world, fmt.Sprint("rank ", rank))), []string{"rank 0", "rank 1", "rank 2"}),
			differ(must(mpi.ScatterValue(world, gathered, 2)), all[rank]),
			mpi.SendValue(world, all[rank], (rank+1)%3, 4),
		}
		got, status, err := mpi.RecvValue[report](world, mpi.AnySource, 4)
		return errors.Join(append(errs, err, differ(got, all[status.Source]))...)
	})
}

func TestAValueThatCannotTravelFailsEverywhere(t *testing.T) {
	type lossy struct {
		Name   string
		hidden []int
	}
	run(t, mpitest.Job{Ranks: 2}, func(world *mpi.Comm) error {
		if err := mpi.SendValue(world, "text", world.Rank(), 0); err != nil {
			return err
		}
		_, _, wrongType := mpi.RecvValue[[]float64](world, world.Rank(), 0)
		for i, err := range []error{
			second(mpi.BcastValue(world, lossy{hidden: []int{1}}, 0)),
			second(mpi.AllgatherValue(world, []any{nil, func() {}}[world.Rank()])),
			second(mpi.BcastValue(world, struct {
				time.Time
				Celsius float64
			}{Celsius: 21.5}, 0)),
			second(mpi.BcastValue(world, map[int]struct{ Limit *int }{1: {new(int)}}, 0)),
			second(mpi.BcastValue(world, any(lossy{Name: "in an interface"}), 0)),
			wrongType,
		} {
			if !errors.Is(err, mpierr.Type) {
				return fmt.Errorf("case %d gave %v", i, err)
			}
		}
		if _, err := mpi.ScatterValue(world, []int{1, 2, 3}, 0); err == nil || !strings.Contains(err.Error(), "3 values for 2 ranks") {
			return fmt.Errorf("too many values gave %v", err)
		}
		return nil
	})
}

func TestStructsOfNumbersAreReduced(t *testing.T) {
	type cluster struct {
		Members int32
		Centre  [2]float64
		Inner   [2]struct{ Weight float32 }
	}
	run(t, mpitest.Job{Ranks: 3}, func(world *mpi.Comm) error {
		rank := world.Rank()
		mine := []cluster{{1, [2]float64{float64(rank), 0.5}, [2]struct{ Weight float32 }{{1}, {float32(-rank)}}}, {}}
		sums := make([]cluster, 2)
		err := mpi.Allreduce(world, mine, sums, reduce.Sum)
		most := must(mpi.AllreduceValue(world, mine[0], reduce.Max))
		if _, err := mpi.AllreduceValue(world, mine[0], reduce.BitOr); !errors.Is(err, mpierr.Op) {
			return fmt.Errorf("or on floating point gave %v", err)
		}
		return errors.Join(err, differ(sums, []cluster{{3, [2]float64{3, 1.5}, [2]struct{ Weight float32 }{{3}, {-3}}}, {}}),
			differ(most, cluster{1, [2]float64{2, 0.5}, [2]struct{ Weight float32 }{{1}, {0}}}))
	})
}

func TestCollectivesCompareTheirNumbers(t *testing.T) {
	run(t, mpitest.Job{Ranks: 2}, func(world *mpi.Comm) error {
		var broadcast, sum, asBytes error
		if world.Rank() == 0 {
			asBytes = mpi.Bcast(world, []float64{1}, 0)
			_, sum = mpi.AllreduceValue(must(world.Dup()), 1.0, reduce.Sum)
			mpi.Bcast(must(world.Dup()), []float64{1}, 0)
			broadcast = mpierr.Type
		} else {
			asBytes = mpi.Bcast(world, make([]byte, 8), 0)
			_, sum = mpi.AllreduceValue(must(world.Dup()), 1, reduce.Sum)
			broadcast = mpi.Bcast(must(world.Dup()), []int{0}, 0)
		}
		if asBytes != nil || !errors.Is(sum, mpierr.Type) || !errors.Is(broadcast, mpierr.Type) {
			return fmt.Errorf("as bytes: %v; sum: %v; broadcast: %v", asBytes, sum, broadcast)
		}
		return nil
	})
}
