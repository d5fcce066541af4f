package mpi_test

import (
	"errors"
	"fmt"

	"mpigo/runtime/mpi"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/reduce"
)

// Without mpiexec a program is a job of one rank, as it is in these examples.
func Example() {
	mpi.Main(func(world *mpi.Comm) error {
		ranks, err := mpi.AllreduceValue(world, 1, reduce.Sum)
		fmt.Printf("rank %d of %d\n", world.Rank(), ranks)
		return err
	})
	// Output: rank 0 of 1
}

func ExampleRecvNew() {
	type particle struct {
		Position [3]float64
		Charge   int8
	}
	mpi.Main(func(world *mpi.Comm) error {
		next := (world.Rank() + 1) % world.Size()
		sending, err := mpi.Isend(world, []particle{{[3]float64{1, 2, 3}, -1}}, next, 0)
		if err != nil {
			return err
		}
		arrived, status, err := mpi.RecvNew[particle](world, mpi.AnySource, 0)
		if err != nil {
			return err
		}
		fmt.Println(arrived, "from rank", status.Source)
		_, err = sending.Wait()
		return err
	})
	// Output: [{[1 2 3] -1}] from rank 0
}

func ExampleNewOp() {
	type span struct{ Low, High float64 }
	mpi.Main(func(world *mpi.Comm) error {
		cover, err := mpi.NewOp(func(a, b span) span { return span{min(a.Low, b.Low), max(a.High, b.High)} }, true)
		if err != nil {
			return err
		}
		all, err := mpi.AllreduceValue(world, span{-1, 2.5}, cover)
		fmt.Println(all)
		return err
	})
	// Output: {-1 2.5}
}

func ExampleTypeOf() {
	type user struct {
		ID   int
		Name string
	}
	_, err := mpi.TypeOf[user]()
	fmt.Println(errors.Is(err, mpierr.Type))
	fmt.Println(err)
	// Output:
	// true
	// mpi_test.user.Name cannot leave this process: a string refers to other memory; use numbers, bools, and arrays and structs of them
}
