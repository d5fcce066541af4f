// Goroutines plays the scene that its argument names, on two ranks.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"mpigo/runtime/mpi"
)

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		err := scenes[os.Args[1]](world, 1-world.Rank())
		if err == nil {
			fmt.Println("ok")
		}
		return err
	})
}

// late is well after a deadlock would have been reported, with the test's setting.
const late = 1500 * time.Millisecond

func receive(world *mpi.Comm, peer int) error {
	_, err := mpi.Recv(world, []int{0}, peer, 0)
	return err
}

var scenes = map[string]func(world *mpi.Comm, peer int) error{
	"facing": receive,
	"facing-workers": func(world *mpi.Comm, peer int) error {
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() { receive(world, peer) })
		}
		group.Wait()
		return nil
	},
	"facing-channels": func(world *mpi.Comm, peer int) error {
		request, err := mpi.Irecv(world, []int{0}, peer, 0)
		if err != nil {
			return err
		}
		select {
		case <-request.Done():
		case <-time.After(4 * late):
		}
		return request.Cancel()
	},
	"late-goroutine": func(world *mpi.Comm, peer int) error {
		go func() {
			time.Sleep(late)
			mpi.Send(world, []int{1}, peer, 0)
		}()
		return receive(world, peer)
	},
	"deadline": func(world *mpi.Comm, peer int) error {
		ctx, cancel := context.WithTimeout(context.Background(), late)
		defer cancel()
		if _, err := mpi.RecvContext(ctx, world, []int{0}, peer, 0); !errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("the receive ended with %v", err)
		}
		return nil
	},
	// One goroutine waits throughout, while two others take turns. A time slice for each turn would take minutes.
	"turns": func(world *mpi.Comm, peer int) error {
		turns := make(chan int)
		go func() {
			for range turns {
				mpi.Sendrecv(world, []int{1}, peer, 1, []int{0}, peer, 1)
			}
			mpi.Send(world, []int{1}, peer, 0)
		}()
		go func() {
			for i := range 10000 {
				turns <- i
			}
			close(turns)
		}()
		return receive(world, peer)
	},
	// Rank 0 stays outside MPI until its long message has arrived.
	"away": func(world *mpi.Comm, peer int) error {
		data := make([]byte, 8<<20)
		if world.Rank() == 1 {
			_, err := mpi.Recv(world, data, peer, 0)
			return errors.Join(err, os.WriteFile("arrived", nil, 0o666))
		}
		sending, err := mpi.Isend(world, data, peer, 0)
		for err == nil && os.Remove("arrived") != nil {
			time.Sleep(time.Millisecond)
		}
		if err == nil {
			_, err = sending.Wait()
		}
		return err
	},
}
