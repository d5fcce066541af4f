// Package mpitest runs a whole MPI job inside one test, over the simulated network.
package mpitest

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/mpi"
	"mpigo/provider/sim"
)

// A Job describes a simulated job. Only Ranks is required.
type Job struct {
	Ranks        int
	RanksPerHost int      // default: all on one host
	Environ      []string // settings, as MPIGO_NAME=value
	Network      sim.Options
	Level        mpi.ThreadLevel
	Limit        time.Duration // default: two minutes
}

// Run calls body on each rank's goroutine, between Init and Finalize. The first error fails the test.
func (j Job) Run(t testing.TB, body func(world *mpi.Comm) error) {
	t.Helper()
	j.RunProcesses(t, func(p *mpi.Process) error {
		if err := p.Init(j.Level); err != nil {
			return err
		}
		if err := body(p.World()); err != nil {
			return err
		}
		defer p.BeginCall().End()
		return p.Finalize()
	})
}

// RunProcesses calls body on each rank's goroutine with a process that is not yet initialised.
func (j Job) RunProcesses(t testing.TB, body func(p *mpi.Process) error) {
	t.Helper()
	j.RunEndpoints(t, func(p *mpi.Process, _ *sim.Endpoint) error { return body(p) })
}

// RunEndpoints is RunProcesses for a body that needs the rank's end of the network.
func (j Job) RunEndpoints(t testing.TB, body func(*mpi.Process, *sim.Endpoint) error) {
	t.Helper()
	network, launcher := sim.NewNetwork(j.Ranks, j.Network), newLauncher(j)
	results := make(chan error, j.Ranks)
	for rank := range j.Ranks {
		end := func(err error) {
			if err != nil {
				err = fmt.Errorf("rank %d of %d: %w", rank, j.Ranks, err)
			}
			results <- err
			runtime.Goexit()
		}
		go func() {
			end(body(mpi.NewProcess(mpi.Config{
				Environ: func() []string { return j.Environ },
				Job:     member{launcher, rank}, Provider: network.Endpoint(rank), Sleeper: network.Endpoint(rank),
				Exit: func(status int) { end(fmt.Errorf("aborted with status %d", status)) },
			}), network.Endpoint(rank)))
		}()
	}
	if j.Limit == 0 {
		j.Limit = 2 * time.Minute
	}
	deadline := time.After(j.Limit)
	for finished := range j.Ranks {
		select {
		case err := <-results:
			if err != nil {
				t.Fatal(err)
			}
		case <-deadline:
			t.Fatalf("%d of %d ranks had not finished after %v", j.Ranks-finished, j.Ranks, j.Limit)
		}
	}
}

// A launcher is the key-value store and the fence of a simulated job.
type launcher struct {
	hosts []int

	mu      sync.Mutex
	values  map[published]string
	arrived int
	fence   chan struct{}
}

type published struct {
	rank int
	key  string
}

func newLauncher(j Job) *launcher {
	l := &launcher{hosts: make([]int, j.Ranks), values: map[published]string{}, fence: make(chan struct{})}
	if j.RanksPerHost > 0 {
		for rank := range l.hosts {
			l.hosts[rank] = rank / j.RanksPerHost
		}
	}
	return l
}

type member struct {
	*launcher
	rank int
}

func (m member) Place() boot.Place {
	return boot.Place{Job: "simulated", Rank: m.rank, Size: len(m.hosts), Hosts: m.hosts}
}

func (m member) Put(key, value string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.values[published{m.rank, key}] = value
	return nil
}

func (m member) Get(rank int, key string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if value, ok := m.values[published{rank, key}]; ok {
		return value, nil
	}
	return "", fmt.Errorf("rank %d has published no %s", rank, key)
}

func (m member) Fence() error {
	m.mu.Lock()
	fence := m.fence
	m.arrived++
	if m.arrived == len(m.hosts) {
		m.arrived, m.fence = 0, make(chan struct{})
		close(fence)
	}
	m.mu.Unlock()
	<-fence
	return nil
}

func (member) Abort(int)    {}
func (member) Close() error { return nil }
