// Heat lets a hot spot spread along a rod whose ends are held at zero.
//
//	go build ./examples/heat && mpiexec -n 4 ./heat
//
// Each rank owns a stretch of the rod, and trades its outermost cells with its neighbours at every step.
package main

import (
	"errors"
	"fmt"

	"mpigo/runtime/mpi"
	"mpigo/runtime/reduce"
)

const (
	cells = 120
	steps = 200
	spot  = 40
)

func main() { mpi.Main(run) }

func run(world *mpi.Comm) error {
	rod, err := world.CreateCart(mpi.Grid{Dims: []int{world.Size()}, Periodic: []bool{false}})
	if err != nil {
		return err
	}
	left, right, err := rod.CartShift(0, 1) // mpi.ProcNull at the ends
	if err != nil {
		return err
	}
	first := cells * rod.Rank() / rod.Size()
	n := cells*(rod.Rank()+1)/rod.Size() - first
	now, next := make([]float64, n+2), make([]float64, n+2) // with a neighbour's cell at each end
	if first <= spot && spot < first+n {
		now[1+spot-first] = 1000
	}

	for range steps {
		_, rightward := mpi.Sendrecv(rod, now[n:n+1], right, 0, now[:1], left, 0)
		_, leftward := mpi.Sendrecv(rod, now[1:2], left, 0, now[n+1:], right, 0)
		if err := errors.Join(rightward, leftward); err != nil {
			return err
		}
		for i := 1; i <= n; i++ {
			next[i] = (now[i-1] + 2*now[i] + now[i+1]) / 4
		}
		now, next = next, now
	}

	var hottest mpi.Located[float64]
	for i, heat := range now[1 : n+1] {
		if heat > hottest.Value {
			hottest = mpi.Located[float64]{Value: heat, Index: int32(first + i)}
		}
	}
	if hottest, err = mpi.AllreduceValue(rod, hottest, reduce.MaxLoc); err != nil {
		return err
	}
	if rod.Rank() == 0 {
		fmt.Printf("after %d steps cell %d is the hottest, at %.3f\n", steps, hottest.Index, hottest.Value)
	}
	return nil
}
