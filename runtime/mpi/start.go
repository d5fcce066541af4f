package mpi

import (
	"os"

	"mpigo/runtime/tool"
)

// Init joins the job that started this program, or makes a job of one rank, and returns the
// communicator of all ranks. Call it once, and end with world.Process().Finalize().
// The thread level is ThreadSerialized; for another, use NewProcess and Process.Init.
func Init() (world *Comm, err error) {
	p := NewProcess(Config{})
	if err := p.Init(ThreadSerialized); err != nil {
		return nil, err
	}
	return p.World(), nil
}

// Main calls body between Init and Finalize. If any of the three fails, Main prints the error
// and ends the whole job with status 1, so that no other rank is left waiting.
func Main(body func(world *Comm) error) {
	world, err := Init()
	if err != nil {
		tool.Complain("%v", err)
		os.Exit(1)
	}
	if err = body(world); err == nil {
		err = world.process.Finalize()
	}
	if err != nil {
		tool.Complain("rank %d: %v", world.Rank(), err)
		world.process.Abort(1)
	}
}
