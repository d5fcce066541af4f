package check

import (
	"slices"
	"time"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/wire"
	"mpigo/internal/engine"
	"mpigo/internal/hang"
)

// The standard lets a send wait for its receive, and a collective for all its ranks. The checker holds back their
// completion for that long. If the job then stands still, rank 0 has some holds released, and those are suspects.
// A suspect becomes a finding when its counterpart is called after all, since otherwise the mistake is another.
//
// Not every standstill can be seen: a rank may poll, or wait outside MPI. So a hold also expires, in silence,
// and each time the later ones of its caller get half as long.

const (
	firstPatience = 4 * time.Second
	leastPatience = 100 * time.Millisecond // below it, a caller is no longer held
)

type holds struct {
	all       map[*engine.Envelope]*hold // by the envelope of the Need that stands for each
	timed     bool                       // the engine drives the expiry
	nextSweep time.Time
}

type hold struct {
	envelope *engine.Envelope
	caller   *Caller
	peer     int           // of a send, or hang.Any
	kind     *finding.Kind // of a suspect; nil if the call waits like this anyway
	since    time.Time
	end      func()
	isHeld   func() bool // for a send: nothing else keeps it from completing

	awaited   bool // by a long wait
	suspicion *finding.Kind
}

// newHold returns nil if the caller is not held.
func (c *Checker) newHold(v *engine.Envelope, caller *Caller, peer int, kind *finding.Kind, end func()) *hold {
	if caller.patience < leastPatience || !caller.isThorough() || c.isBroken(v.Context) || kind != nil && c.reporter.rules.Cover(kind, caller.Place) {
		return nil
	}
	h := &hold{envelope: v, caller: caller, peer: peer, kind: kind, since: time.Now(), end: end}
	c.holds.all[v] = h
	if !c.holds.timed {
		c.holds.timed = true
		c.engine.AddTask(expiry{c})
	}
	return h
}

func (c *Checker) holdSend(t engine.Transfer, caller *Caller) *hold {
	request := t.Request
	h := c.newHold(&request.Envelope, caller, t.Peer, finding.NeedsBuffering, func() { c.engine.Release(request) })
	if h != nil {
		request.Hold()
		h.isHeld = request.Held
	}
	return h
}

// endHold forgets a hold, and reports whether it was in force. It takes nil.
func (c *Checker) endHold(h *hold) bool {
	if h == nil || c.holds.all[h.envelope] != h {
		return false
	}
	delete(c.holds.all, h.envelope)
	return true
}

func (c *Checker) release(h *hold) {
	if c.endHold(h) {
		h.end()
		c.engine.WakeWaiters()
	}
}

// expiry is a task for as long as there are holds.
type expiry struct{ *Checker }

func (c expiry) Step() (moved, finished bool) {
	if now := time.Now(); now.After(c.holds.nextSweep) || c.process.Troubled() {
		c.holds.nextSweep = now.Add(leastPatience)
		for _, h := range c.holds.all {
			expired := now.Sub(h.since) > h.caller.patience
			if expired {
				h.caller.patience = min(h.caller.patience, now.Sub(h.since)/2)
			}
			if expired || c.isBroken(h.envelope.Context) {
				c.release(h)
				moved = true
			}
		}
	}
	c.holds.timed = len(c.holds.all) > 0
	return moved, !c.holds.timed
}

// Awaits is told what a long wait needs.
func (c *Checker) Awaits(needs []engine.Need) {
	for _, need := range needs {
		if h := c.holds.all[need.Envelope]; h != nil && h.kind != nil && (h.isHeld == nil || h.isHeld()) {
			h.awaited = true
		}
	}
}

// Holding reports whether a long wait is the checker's own doing, and so will end.
func (c *Checker) Holding() bool {
	for _, h := range c.holds.all {
		if h.awaited {
			return true
		}
	}
	return false
}

// These stand for a rank's holds, and for its other threads, in a picture of a standstill.
const (
	heldVerb   = "be released by"
	doubtsCall = "another thread"
)

// Describe adds to a rank's picture what rank 0 needs to end a standstill. With doubts, a thread of the rank's might yet end it.
func (c *Checker) Describe(r *hang.Rank, doubts bool) {
	var held hang.Call
	for _, h := range c.holds.all {
		if want := (hang.Want{Verb: heldVerb, Message: hang.Message{Peer: h.peer}}); h.awaited && !slices.Contains(held.Wants, want) {
			held.Wants = append(held.Wants, want)
		}
	}
	r.Calls = slices.Insert(r.Calls, 0, held)
	if doubts {
		r.Calls = append(r.Calls, hang.Call{Procedure: doubtsCall})
	}
}

// Standstill is called in rank 0 when every rank waits, and no message is on its way.
func (c *Checker) Standstill(ranks []hang.Rank) {
	doubts := slices.ContainsFunc(ranks, func(r hang.Rank) bool { return r.Calls[len(r.Calls)-1].Procedure == doubtsCall })
	for _, s := range suspects(ranks) {
		n := c.note(s.Rank, releaseTopic)
		n.Ints(s.Want.Peer)
		n.Bool(doubts)
		n.send()
	}
}

// suspects returns as few holds as may explain a standstill: the held sends of a cycle; or else those
// whose receivers are not held themselves; or else the held collectives.
func suspects(ranks []hang.Rank) []hang.Wait {
	var sends, collectives []hang.Wait
	sending := map[int]bool{}
	for _, r := range ranks {
		for _, want := range r.Calls[0].Wants {
			if want.Peer == hang.Any {
				collectives = append(collectives, hang.Wait{Rank: r.Rank, Want: want})
			} else {
				sends = append(sends, hang.Wait{Rank: r.Rank, Want: want})
				sending[r.Rank] = true
			}
		}
	}
	inCycle := slices.DeleteFunc(hang.Cycle(ranks), func(w hang.Wait) bool { return w.Want.Verb != heldVerb })
	last := slices.DeleteFunc(slices.Clone(sends), func(w hang.Wait) bool { return sending[w.Want.Peer] })
	for _, choice := range [...][]hang.Wait{inCycle, last, sends} {
		if len(choice) > 0 {
			return choice
		}
	}
	return collectives
}

func (c *Checker) onRelease(r *wire.Reader) {
	peer, doubts := r.Int(), r.Bool()
	for _, h := range c.holds.all {
		if h.awaited && h.peer == peer {
			h.suspicion, h.caller.patience = h.kind, 0
			if doubts {
				h.suspicion = finding.PossibleDeadlock
			}
			c.release(h)
		}
	}
}

// Deadlocked is called in rank 0, when the library has reported a deadlock.
func (c *Checker) Deadlocked(ranks []hang.Rank, report string) {
	var parts []part
	for _, r := range ranks {
		for _, call := range r.Calls {
			caller := c.callers.at(finding.Place{Procedure: call.Procedure, Site: call.Place.Site, Source: call.Place.Source})
			if !slices.ContainsFunc(parts, func(p part) bool { return p.caller == caller }) {
				parts = append(parts, by(r.Rank, caller, "waits"))
			}
		}
	}
	if parts != nil {
		c.report(finding.Deadlock, say("%s", report), parts...)
	}
}
