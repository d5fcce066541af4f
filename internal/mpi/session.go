package mpi

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"mpigo/internal/mpierr"
	"mpigo/internal/network"
	"mpigo/runtime/info"
)

// A Session is one component's use of MPI, independent of Init and of other sessions.
type Session struct {
	mpierr.Handled

	process     *Process
	level       ThreadLevel
	memoryKinds string
	closed      atomic.Bool
}

// The process sets.
const (
	WorldSet = "mpi://WORLD"
	SelfSet  = "mpi://SELF"
)

const threadLevelKey = "thread_level"

// NewSession opens a session. It waits for no other rank. The hint
// thread_level defaults to MPI_THREAD_SERIALIZED, or to MPI_THREAD_MULTIPLE once the process
// admits that. Any goroutine may call it, outside the gate.
func (p *Process) NewSession(hints *info.Info) (*Session, error) {
	level, err := requestedLevel(hints)
	if err != nil {
		return nil, err
	}
	p.lifecycle.Lock()
	defer p.lifecycle.Unlock()
	if err := p.addUser(level, (*network.Network).Begin); err != nil {
		return nil, err
	}
	if _, asked := hints.Get(threadLevelKey); !asked && p.Threaded() {
		level = ThreadMultiple
	}
	kinds, asked := hints.Get(memoryKindsKey)
	if !asked {
		kinds = p.RequestedMemoryKinds()
	}
	return &Session{process: p, level: level, memoryKinds: supportedMemoryKinds(kinds)}, nil
}

func requestedLevel(hints *info.Info) (ThreadLevel, error) {
	text, ok := hints.Get(threadLevelKey)
	if !ok {
		return ThreadSerialized, nil
	}
	for level, name := range threadLevelNames {
		if strings.TrimSpace(text) == name {
			return level, nil
		}
	}
	return 0, mpierr.InfoValue.New("%s is %q; choose from %v, %v, %v and %v",
		threadLevelKey, text, ThreadSingle, ThreadFunneled, ThreadSerialized, ThreadMultiple)
}

// Finalize closes the session, once what this process has sent has left.
func (s *Session) Finalize() error {
	if s.closed.Swap(true) {
		return mpierr.Session.New("the session has already been finalised")
	}
	s.process.engine.Flush()
	if s.process.users.Load() == 1 { // otherwise the sends may be another session's
		s.process.engine.AwaitOffers(0)
		s.process.engine.Flush()
		s.process.closeAgreements()
	}
	delete(s.process.requests.buffers, s)
	return s.process.removeUser(false)
}

// Info returns the hints in use.
func (s *Session) Info() *info.Info {
	return info.Of(threadLevelKey, s.level.String(), memoryKindsKey, s.memoryKinds)
}

// ProcessSets returns the names of the process sets that this process is in.
func (s *Session) ProcessSets() []string { return []string{WorldSet, SelfSet} }

// Group returns the members of a process set.
func (s *Session) Group(set string) (g *Group, err error) {
	// The scheme and the host of a URI may be written in either case.
	switch slices.IndexFunc(s.ProcessSets(), func(name string) bool { return strings.EqualFold(name, set) }) {
	case 0:
		g = s.process.jobGroup()
	case 1:
		g = s.process.selfGroup()
	default:
		return nil, mpierr.Arg.New("there is no process set %q; choose from %s", set, strings.Join(s.ProcessSets(), ", "))
	}
	g.session = s
	return g, nil
}

// ProcessSetInfo describes a process set.
func (s *Session) ProcessSetInfo(set string) (*info.Info, error) {
	g, err := s.Group(set)
	if err != nil {
		return nil, err
	}
	return info.Of("mpi_size", strconv.Itoa(g.Size())), nil
}
