package coll_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/shmem"
)

// An arena shares Go's heap, which the race detector can see.
type arena struct {
	crowded, unmappable bool
	hostRanks           int

	mu      sync.Mutex
	regions [][]byte
	freed   int
}

func (a *arena) Allocate(size int) (shmem.Region, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.regions = append(a.regions, make([]byte, size))
	return shmem.Region{Offset: int64(len(a.regions) - 1), Bytes: a.regions[len(a.regions)-1]}, nil
}

func (a *arena) Map(offset int64, _ int) (shmem.Region, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unmappable {
		return shmem.Region{}, errors.New("no more mappings")
	}
	return shmem.Region{Offset: offset, Bytes: a.regions[offset]}, nil
}

func (a *arena) Unmap(shmem.Region) {}

func (a *arena) Free(shmem.Region) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.freed++
}

// join lets a rank use the arena; a nil one leaves it with messages.
func (a *arena) join(p *mpi.Process) {
	if a != nil {
		s := p.Collectives()
		s.Arena, s.Crowded = a, a.crowded
		s.HostRanks, s.Domain = a.hostRanks, func() int { return p.Place().Rank / 5 }
		s.Reach = func(*engine.Peer) (*shmem.Doorbell, bool) { return nil, true }
		s.Engine.AddTask(restless{})
	}
}

// restless keeps a rank from sleeping, since there are no doorbells here to wake it.
type restless struct{}

func (restless) Step() (moved, finished bool) {
	runtime.Gosched()
	return true, false
}

// run runs a job whose teams have boards from their first call.
func (a *arena) run(t *testing.T, job mpitest.Job, body func(*mpi.Comm) error) {
	t.Helper()
	if a != nil {
		job.Environ = append([]string{"MPIGO_COLLECTIVE_SHARED_AFTER=0"}, job.Environ...)
	}
	job.Run(t, func(world *mpi.Comm) error {
		a.join(world.Process())
		return body(world)
	})
}
