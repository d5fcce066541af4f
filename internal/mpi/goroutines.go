package mpi

import (
	"slices"
	"time"

	"mpigo/internal/mpierr"
)

// The Go API passes through the gate in each call, so any goroutine may make one. When none
// has for a while, the engine goes on by itself, as it does for a C program.

// absence is how long a Go program is outside MPI before that, at most twice over.
const absence = 8 * time.Millisecond

// callers is what a process knows of a Go program's calls. It belongs to the gate.
type callers struct {
	inside      int
	lately      bool // a call has ended since the timer was set
	timer       *time.Timer
	timing      bool
	collectives []any // the objects on which a goroutine is in a collective call
}

// A Call is one of a Go program's.
type Call struct{ process *Process }

// BeginCall waits until no other goroutine is at work in the process, which may be nil.
func (p *Process) BeginCall() Call {
	if p == nil {
		return Call{}
	}
	p.gate.EnterShared()
	if p.engine != nil {
		p.engine.StopBackgroundProgress()
	}
	p.callers.inside++
	return Call{p}
}

// End lets the next goroutine in.
func (c Call) End() {
	p := c.process
	if p == nil {
		return
	}
	p.callers.inside--
	p.callers.lately = p.callers.timing
	if !p.callers.timing && p.Live() {
		p.timeAbsence()
	}
	p.gate.Leave()
}

func (p *Process) timeAbsence() {
	p.callers.timing, p.callers.lately = true, false
	if p.callers.timer == nil {
		p.callers.timer = time.AfterFunc(absence, p.lookForAbsence)
	} else {
		p.callers.timer.Reset(absence)
	}
}

func (p *Process) lookForAbsence() {
	p.gate.EnterShared()
	defer p.gate.Leave()
	p.callers.timing = false
	switch {
	case p.callers.inside > 0 || !p.Live() || p.exiting:
	case p.callers.lately:
		p.engine.CatchUp()
		p.timeAbsence()
	default:
		p.engine.StartBackgroundProgress()
	}
}

// A Turn is a goroutine's collective call on one object.
type Turn struct {
	process *Process
	object  any
}

// BeginCollective refuses a call while another on that object is under way, since the ranks could not agree on their order. It also
// refuses an object that has ended, which in C has no handle any more.
func (p *Process) BeginCollective(object any) (Turn, error) {
	if o, ok := object.(interface{ CheckLive() error }); ok && o.CheckLive() != nil {
		return Turn{}, o.CheckLive()
	}
	if slices.Contains(p.callers.collectives, object) {
		return Turn{}, mpierr.Other.New("two goroutines are in collective calls on one communicator, window or file; give each its own, as from Dup")
	}
	p.callers.collectives = append(p.callers.collectives, object)
	return Turn{p, object}, nil
}

// End allows the next call.
func (t Turn) End() {
	objects := &t.process.callers.collectives
	i := slices.Index(*objects, t.object)
	*objects = slices.Delete(*objects, i, i+1)
}

// ProcessOf returns the process of some requests, or nil if all are nil.
func ProcessOf(requests ...*Request) *Process {
	for _, r := range requests {
		if r != nil {
			return r.process
		}
	}
	return nil
}

// Process returns the process that the group belongs to.
func (g *Group) Process() *Process { return g.process }

// Process returns the process that the session belongs to.
func (s *Session) Process() *Process { return s.process }

// Process returns the process that the request belongs to.
func (r *Request) Process() *Process { return r.process }

// Process returns the process that the message belongs to.
func (m *Message) Process() *Process { return m.process }

// Process returns the process that the buffer belongs to.
func (s *SendBuffer) Process() *Process { return s.process }

// CheckLive returns an error once the communicator has been freed.
func (c *Comm) CheckLive() error {
	if c.freed {
		return mpierr.Comm.New("the communicator has already been freed")
	}
	return nil
}
