// Package boot tells a process who it is and where the others are, through whatever launched it.
package boot

import (
	"fmt"
	"strings"
)

// A Job is a process's connection to its launcher. It is not safe for concurrent use,
// except for Abort.
type Job interface {
	// Place says where this process stands in the job.
	Place() Place
	// Put publishes a value under this rank's key. Others see it after the next Fence.
	Put(key, value string) error
	// Fence returns when every rank of the job has called it.
	Fence() error
	// Get returns what a rank put before the last Fence.
	Get(rank int, key string) (string, error)
	// Abort asks the launcher to end the job with this exit status.
	Abort(status int)
	// Close tells the launcher that this rank has finished with MPI.
	Close() error
}

// A Place is a process's position in its job.
type Place struct {
	Job          string // the same in all ranks, and in no other job of this launcher
	Rank, Size   int
	App          int   // which of the launcher's programs this is
	UniverseSize int   // 0 if unknown
	Hosts        []int // for each rank, the number of its host
}

// Neighbours returns the ranks on this process's host, itself included, in ascending order.
func (p Place) Neighbours() []int {
	var ranks []int
	for rank, host := range p.Hosts {
		if host == p.Hosts[p.Rank] {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// Join connects to the launcher that the environment tells of. Without one, the process is a job of its own.
func Join(environ []string) (Job, error) {
	if fd := lookup(environ, "PMI_FD"); fd != "" {
		return joinPMI(fd, environ)
	}
	return singleton{}, nil
}

func lookup(environ []string, name string) string {
	for _, entry := range environ {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// A singleton is a job of one process that no launcher started.
type singleton map[string]string

func (singleton) Place() Place { return Place{Job: "singleton", Size: 1, Hosts: []int{0}} }
func (singleton) Fence() error { return nil }
func (singleton) Abort(int)    {}
func (singleton) Close() error { return nil }

func (s singleton) Put(key, value string) error {
	s[key] = value
	return nil
}

func (s singleton) Get(rank int, key string) (string, error) {
	if value, ok := s[key]; ok && rank == 0 {
		return value, nil
	}
	return "", fmt.Errorf("rank %d has published no %s", rank, key)
}
