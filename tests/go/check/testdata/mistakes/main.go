// With an argument, both ranks send before they receive, and the types of the two ends differ.
package main

import (
	"cmp"
	"os"

	"mpigo/runtime/mpi"
)

func main() {
	mpi.Main(func(world *mpi.Comm) (err error) {
		peer := 1 - world.Rank()
		if len(os.Args) == 1 {
			_, err = mpi.Sendrecv(world, []int32{1}, peer, 0, make([]int32, 1), peer, 0)
			return err
		}
		sendErr := mpi.Send(world, []int32{1}, peer, 0)    // @go
		_, err = mpi.Recv(world, make([]byte, 4), peer, 0) // @go
		return cmp.Or(sendErr, err)
	})
}
