package rma_test

import (
	"errors"
	"fmt"

	"mpigo/runtime/mpi"
	"mpigo/runtime/reduce"
	"mpigo/runtime/rma"
)

// Ranks draw tickets from a counter on rank 0.
func ExampleWindow() {
	mpi.Main(func(world *mpi.Comm) error {
		counter, err := rma.NewWindow[int64](world, 1, nil)
		if err != nil {
			return err
		}
		if err := counter.LockAll(0); err != nil {
			return err
		}
		for range 3 {
			var ticket int64
			if err := errors.Join(counter.FetchAndOp(1, &ticket, 0, 0, reduce.Sum), counter.Flush(0)); err != nil {
				return err
			}
			fmt.Println("ticket", ticket)
		}
		return errors.Join(counter.UnlockAll(), counter.Free())
	})
	// Output:
	// ticket 0
	// ticket 1
	// ticket 2
}
