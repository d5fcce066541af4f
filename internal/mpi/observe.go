package mpi

import (
	"mpigo/internal/coll"
	"mpigo/internal/contextid"
	"mpigo/internal/engine"
)

// An Observer is told what happens inside a process. It runs inside the gate, and must not call MPI.
type Observer interface {
	// Message reports each phase of a send or a receive, unless it is a step of a collective.
	Message(engine.Transfer)
	// Step reports what a collective does. The Context is its communicator's.
	Step(coll.Event)
}

// Observe adds an observer for the rest of the process's life.
func (p *Process) Observe(o Observer) {
	p.observers = append(p.observers, o)
	if p.engine != nil {
		p.attachObservers()
	}
}

func (p *Process) attachObservers() {
	observers := p.observers
	if observers == nil {
		return
	}
	p.engine.Observer = func(t engine.Transfer) {
		if !contextid.IsCollective(t.Envelope.Context) {
			for _, o := range observers {
				o.Message(t)
			}
		}
	}
	p.Collectives().Observer = func(e coll.Event) {
		e.Context = contextid.OfComm(e.Context)
		for _, o := range observers {
			o.Step(e)
		}
	}
}

// Threaded reports whether several threads may call at once. Once they may, they always will.
func (p *Process) Threaded() bool { return p.threaded.Load() }

// AdmitThreads lets several threads call at once from now on.
func (p *Process) AdmitThreads() {
	p.gate.Share()
	p.threaded.Store(true)
}

// Peers returns the engine's number for each rank that the communicator's messages can address.
// The caller must not change them.
func (c *Comm) Peers() []int32 { return c.remote.peers }

// A Tracer takes part in a process's beginning and end.
type Tracer interface {
	// Joined is called in every rank once it can send messages, outside the gate.
	Joined(*Process) error
	// Finalizing is called in every rank when Finalize has done all but leave the job.
	Finalizing()
	// Leaving is called when the process tells its launcher that it has finished.
	Leaving()
	// Aborting is called, by any thread, before the process ends its job.
	Aborting()
}

type noTracer struct{}

func (noTracer) Joined(*Process) error { return nil }
func (noTracer) Finalizing()           {}
func (noTracer) Leaving()              {}
func (noTracer) Aborting()             {}

// Channel returns a communicator of the whole job for a tool's own point-to-point calls. Those of
// one name match. It needs neither Init nor Free, but waits for all ranks to start MPI.
func (p *Process) Channel(name string) (*Comm, error) {
	all := p.jobGroup()
	return p.newChannel(all, all, contextid.Named(contextid.World, name)), all.meet()
}
