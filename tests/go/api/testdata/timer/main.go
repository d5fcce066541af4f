// Timer waits for a message that only a timer's function will send.
package main

import (
	"fmt"
	"time"

	"mpigo/runtime/mpi"
)

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		peer := 1 - world.Rank()
		time.AfterFunc(1500*time.Millisecond, func() { mpi.Send(world, []int{1}, peer, 0) })
		_, err := mpi.Recv(world, []int{0}, peer, 0)
		fmt.Println("received:", err)
		return err
	})
}
