package coll_test

import (
	"fmt"
	"testing"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/reduce"
)

// steady fails if step allocates. Rank 0 counts for the whole process, while the others keep pace.
func steady(c *mpi.Comm, step func()) error {
	const runs = 50
	for range 10 {
		step()
	}
	if c.Rank() != 0 {
		for range runs + 2 {
			step()
		}
		return nil
	}
	allocations := testing.AllocsPerRun(runs, step)
	step()
	if allocations > 0 {
		return fmt.Errorf("%v allocations a step", allocations)
	}
	return nil
}

func TestBoardAllocatesNothing(t *testing.T) {
	new(arena).run(t, mpitest.Job{Ranks: 3}, func(world *mpi.Comm) error {
		a, b := make([]float64, 6000), make([]float64, 6000)
		return steady(world, func() {
			world.Barrier()
			world.Bcast(datatype.Of(b), 1)
			world.Allreduce(unsafe.Pointer(&a[0]), datatype.Of(b[:1]), reduce.Sum)
			world.Allreduce(unsafe.Pointer(&a[0]), datatype.Of(b), reduce.Sum)
			world.Alltoall(datatype.Of(a[:100]), datatype.Of(b[:100]))
		})
	})
}

// The simulated network allocates its frames, so a rank that is its own neighbour stands in for two.
func TestPlansAllocateNothing(t *testing.T) {
	mpitest.Job{Ranks: 1}.Run(t, func(world *mpi.Comm) error {
		circle, err := world.CreateCart(mpi.Grid{Dims: []int{1}, Periodic: []bool{true}})
		if err != nil {
			return err
		}
		a, b := make([]float64, 2), make([]float64, 2)
		send := mpi.Blocks{Base: unsafe.Pointer(&a[0]), Counts: []int{1, 1}, Displs: []int{0, 1}, Type: datatype.Double}
		recv := send
		recv.Base = unsafe.Pointer(&b[0])
		persistent, err := circle.NeighborAlltoallvInit(send, recv, nil)
		if err != nil {
			return err
		}
		return steady(circle, func() {
			circle.NeighborAlltoallv(send, recv)
			r, _ := circle.IneighborAlltoallv(send, recv)
			persistent.Start()
			persistent.Wait()
			r.Wait()
			r.Recycle()
		})
	})
}
