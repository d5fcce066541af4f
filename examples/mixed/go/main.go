// This is the first rank of a job in three languages. In examples/mixed:
//
//	go build -o go-rank ./go && mpicc rank.c -o c-rank && mpifort rank.f90 -o fortran-rank
//	mpiexec -n 1 ./go-rank : -n 1 ./c-rank : -n 1 ./fortran-rank
//
// A struct goes round the ring and each rank changes it. Then all three add up their ranks.
package main

import (
	"fmt"

	"mpigo/runtime/mpi"
	"mpigo/runtime/reduce"
)

type parcel struct {
	Hops   int32
	Weight float64
}

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		p := []parcel{{Hops: 1, Weight: 1.5}}
		if _, err := mpi.Sendrecv(world, p, 1, 0, p, world.Size()-1, 0); err != nil {
			return err
		}
		sum, err := mpi.AllreduceValue(world, int32(world.Rank()), reduce.Sum)
		fmt.Printf("Go got back %+v, and the ranks add up to %d\n", p[0], sum)
		return err
	})
}
