package coll

import (
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/reduce"
)

// A Run is a plan being carried out on the buffers of one call.
type Run struct {
	team   *Team
	call   Call
	plan   *plan
	choice choice
	stamp  stamp
	tag    int32
	layout layout
	board  *board // if set, that makes the call, and there is no plan
	number uint64 // of such a call

	next          int // the step to do
	round         int
	pending       []transfer
	settled       int // how many of them are known to be done
	running       bool
	err           error
	search        searchTimer
	parked        bool
	before, after *Run // among the active ones

	reached func() bool // bound once, so that waiting allocates nothing
	needs   func() []engine.Need
	onDone  func()
}

// A transfer is a send or receive that has been started.
type transfer struct {
	request *engine.Request
	step    *step
	size    int
}

func (s *ProcessState) spareRun() (r *Run) {
	if last := len(s.spareRuns) - 1; last >= 0 {
		r, s.spareRuns = s.spareRuns[last], s.spareRuns[:last]
		return r
	}
	r = new(Run)
	r.reached, r.needs, r.onDone = r.advance, r.Needs, r.wake
	return r
}

func (t *Team) newRun(c *Call, how choice, s stamp, tag int32) *Run {
	r := t.spareRun()
	r.team, r.call, r.plan, r.choice, r.stamp, r.tag = t, *c, t.planFor(c, how), how, s, tag
	r.measure()
	return r
}

// Recycle lets a later call reuse a run that is done. It must not be touched again.
func (r *Run) Recycle() {
	if !r.running {
		s := r.team.ProcessState
		r.team, r.plan, r.board, r.err = nil, nil, nil, nil
		s.spareRuns = append(s.spareRuns, r)
	}
}

// Done reports whether the run has finished, or has not been launched.
func (r *Run) Done() bool { return !r.running }

// Err returns the outcome of a run that is done.
func (r *Run) Err() error { return r.err }

// complete runs a blocking call and recycles r.
func (r *Run) complete() error {
	r.begin()
	for !r.advance() {
		if r.settled == len(r.pending) || !r.waitBriefly() {
			r.team.Engine.Await(r.reached, r.needs)
		}
	}
	err := r.err
	r.Recycle()
	return err
}

// waitBriefly reports whether the transfer that the run waits for has ended.
func (r *Run) waitBriefly() bool {
	request := r.pending[r.settled].request
	r.team.Engine.WaitBriefly(request)
	return request.Done()
}

func (r *Run) begin() {
	r.next, r.round, r.running, r.err, r.search = 0, 0, true, nil, searchTimer{}
	r.borrowScratch()
	if r.team.Observer != nil {
		r.observe(r.choice.event())
	}
	if err := r.team.refused(r.tag); err != nil {
		r.quit(err)
	} else if err := r.team.checkOwnSizes(&r.call); err != nil {
		r.fail(err, nil)
	}
}

// advance does the steps that need no waiting, and reports whether those were all.
func (r *Run) advance() bool {
	if !r.running {
		return true
	}
	for steps := r.plan.steps; r.next < len(steps); {
		s := &steps[r.next]
		if s.verb == combine && !r.call.Op.Predefined() && r.team.Engine.InBackground() {
			return false
		}
		if s.verb != await {
			r.next++
			if err := engine.Try(func() { r.do(s) }); err != nil {
				r.giveUp(err)
			}
		} else if !r.collect() {
			return false
		} else if r.err == nil {
			r.next, r.round = r.next+1, r.round+1
		}
	}
	if r.err != nil && !r.collect() {
		return false
	}
	r.end()
	return true
}

func (r *Run) do(s *step) {
	t := r.team
	if t.Observer != nil && s.verb != receive {
		r.observeStep(s)
	}
	switch s.verb {
	case send:
		b := r.buffer(s.from)
		if r.plan.sparse && b.Size() == 0 {
			return
		}
		if peer, v := t.peer(s), r.envelope(t.rank, s); !t.Engine.TrySend(peer, v, b) {
			// Where all ranks wait for each other anyway, a rendezvous costs little.
			rendezvous := r.call.Kind.allToAll() && t.Engine.MayCopyOnce(peer, b.Size())
			t.Engine.Send(r.start(s, b), peer, v, b, rendezvous)
		}
	case receive:
		if r.call.served>>s.peer&1 != 0 {
			return
		}
		if b := r.buffer(s.to); !r.plan.sparse || b.Size() > 0 {
			t.Engine.Receive(r.start(s, b), t.peer(s).ID, r.envelope(s.peer, s), b)
		}
	case combine:
		combineInto(r.call.Op, r.buffer(s.to), r.buffer(s.from), r.buffer(s.with))
	case move:
		copyUnlessSame(r.buffer(s.to), r.buffer(s.from))
	}
}

// combineInto sets to = a op b. If to is a, b may be overwritten.
func combineInto(op *reduce.Op, to, a, b datatype.Buffer) {
	if to.Base == a.Base && !op.Predefined() {
		op.Apply(a, b)
		datatype.Copy(to, b)
	} else {
		op.Combine(to, a, b)
	}
}

func copyUnlessSame(to, from datatype.Buffer) {
	if to.Base != from.Base || to.Type != from.Type {
		datatype.Copy(to, from)
	}
}

func (t *Team) peer(s *step) *engine.Peer {
	if s.remote {
		return t.remote.Peer(s.peer)
	}
	return t.local.Peer(s.peer)
}

// fromAcross marks the source of a message between the groups of an intercommunicator,
// which number their ranks alike.
const fromAcross = 1 << 30

func (r *Run) envelope(source int, s *step) engine.Envelope {
	if s.remote {
		source |= fromAcross
	}
	return engine.Envelope{Context: r.team.context, Source: int32(source), Tag: r.tag, Stamp: uint64(r.stamp)}
}

func (r *Run) start(s *step, b datatype.Buffer) *engine.Request {
	request := r.team.Engine.NewRequest()
	r.pending = append(r.pending, transfer{request, s, b.Size()})
	return request
}

// collect reports whether all transfers are done.
func (r *Run) collect() bool {
	for ; r.settled < len(r.pending); r.settled++ {
		x := &r.pending[r.settled]
		if !x.request.Done() {
			if r.search.due() {
				r.findCauseOfWait()
			}
			return false
		}
		if r.team.Observer != nil && x.step.verb == receive {
			r.observeStep(x.step)
		}
		r.verify(x)
	}
	for _, x := range r.pending {
		r.team.Engine.Recycle(x.request)
	}
	r.pending, r.settled = r.pending[:0], 0
	return true
}

func (r *Run) end() {
	t := r.team
	r.returnScratch()
	r.running = false
	if r.stamp.mode() != Blocking {
		t.active.remove(r)
	} else if r.err == nil && r.choice.scope <= byHost {
		r.err = t.checkLeftovers()
	}
	if t.Observer != nil {
		r.observe(Event{Action: Finished})
	}
}

// Needs says what the run waits for.
func (r *Run) Needs() (needs []engine.Need) {
	if r.board != nil && r.running {
		return r.board.needs()
	}
	for _, x := range r.pending {
		for _, need := range x.request.Needs() {
			need.Peer = r.team.peer(x.step)
			needs = append(needs, need)
		}
	}
	return needs
}
