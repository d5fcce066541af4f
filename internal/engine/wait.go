package engine

import (
	"runtime"
	"time"

	"mpigo/internal/shmem"
	"mpigo/internal/tool"
)

var awakeTime = tool.Declare(tool.Setting{
	Name: "WAIT_AWAKE", Default: "3000", Max: 3600e6, Verbosity: tool.TunerBasic,
	Help: "Microseconds for which a waiting rank polls before it sleeps.",
})

const (
	spins       = 1500 // polls before the first yield, some tens of microseconds
	eagerSpins  = 100  // of those, the first have no pause between them
	firstSleep  = time.Millisecond
	longSleep   = 250 * time.Millisecond
	threadSpins = 100                  // when threads share the process, and perhaps the core
	armedTime   = 2 * time.Microsecond // of polling between arming and sleeping; see shmem.Doorbell
	handoff     = 2 * time.Microsecond // a shorter yield found nobody else to run

	// A yield this long went to a process that uses its whole time slice. A sleeper is woken ahead of
	// such a process and a yielder is not. A few in a row may be other ranks at their work, though.
	slowYield           = time.Millisecond
	toleratedSlowYields = 3
)

// A Need is something that a wait cannot end without, for the report on a job that hangs.
type Need struct {
	Verb     string // such as "receive from"
	Peer     *Peer  // who could end it; nil if anybody could
	Envelope *Envelope
	Optional bool // the wait may end without it, as when its context does
}

// SendsPastLimit is the verb of a short send that waits only because its receiver holds too many unexpected messages.
const SendsPastLimit = "send, past MPIGO_UNEXPECTED_LIMIT, to"

// Needs returns what an unfinished request waits for.
func (r *Request) Needs() []Need {
	switch {
	case r.state == done:
		return nil
	case r.state <= receiving:
		return []Need{{Verb: "receive from", Peer: r.Peer, Envelope: &r.Envelope}}
	case r.lacksCredit:
		return []Need{{Verb: SendsPastLimit, Peer: r.Peer, Envelope: &r.Envelope}}
	}
	return []Need{{Verb: "send to", Peer: r.Peer, Envelope: &r.Envelope}}
}

// Wait drives all progress until the request is done.
func (e *Engine) Wait(r *Request) {
	e.WaitBriefly(r)
	if r.state != done {
		e.Await(r.Done, r.Needs)
	}
}

// WaitBriefly polls for a request a bounded number of times, in a loop with nothing else in it.
// Unless the request is then done, an Await must follow.
func (e *Engine) WaitBriefly(r *Request) {
	if r.state == done {
		return
	}
	r.awaited = true
	e.showWaiting(true)
	for polls := 0; polls < e.waiting.briefSpins && !e.Gate.Contended(); polls++ {
		moved := e.Progress()
		if r.state == done {
			e.showWaiting(false)
			return
		}
		if !moved && polls > eagerSpins {
			shmem.Pause()
		}
	}
}

// Await drives all progress until reached returns true. It spins, then yields, then sleeps, and
// lets other threads through the gate meanwhile. Whatever makes reached true must be a frame, or
// ring this rank's doorbell, or be followed by WakeWaiters. needs is asked only when the wait is long;
// it is nil for a wait that can end with no rank's help.
func (e *Engine) Await(reached func() bool, needs func() []Need) {
	var w wait
	for !reached() {
		e.showWaiting(true)
		if e.Progress() {
			w = wait{}
		} else if !e.spin(&w) {
			e.idle(&w, reached)
			if e.waiting.notice != nil && needs != nil && w.now-w.since > longWait {
				e.awaitWatched(w, reached, needs)
				break
			}
		}
		if e.Gate.Contended() {
			e.Gate.Outside(func() {})
		}
	}
	e.showWaiting(false)
}

// A wait is the state of one thread's Await since the last progress.
type wait struct {
	polls int
	since time.Duration // by the engine's clock
	now   time.Duration // when the last yield or sleep ended
	sleep time.Duration // the limit of the next sleep; 0 while still spinning
}

// spin counts a poll that has found nothing, and reports whether the wait is still brief enough to just poll again.
func (e *Engine) spin(w *wait) bool {
	w.polls++
	if w.polls > e.waiting.spins || w.polls > threadSpins && e.Gate.Contended() {
		return false
	}
	if w.polls > eagerSpins {
		shmem.Pause()
	}
	return true
}

func (e *Engine) idle(w *wait, reached func() bool) {
	if w.sleep == 0 {
		w.now = e.waiting.clock()
		w.since, w.sleep = w.now, firstSleep
	}
	began := w.now
	if began-w.since >= e.waiting.awake || began < e.waiting.noYieldsUntil {
		e.sleep(w.sleep, reached)
		w.now, w.sleep = e.waiting.clock(), min(2*w.sleep, longSleep)
	} else {
		e.Yield()
		w.now = e.waiting.clock()
		e.waiting.judgeYield(began, w.now)
		if w.now-began > handoff && e.onHandoff != nil {
			e.onHandoff()
		}
	}
	e.idled += w.now - began
}

// judgeYield has waits sleep in place of yielding, for twice as long with each slow yield in a row.
func (w *waiters) judgeYield(began, ended time.Duration) {
	if ended-began <= slowYield {
		w.slowYields, w.noYieldTime = 0, 0
		return
	}
	w.slowYields++
	if w.slowYields > toleratedSlowYields {
		w.noYieldTime = min(2*max(w.noYieldTime, slowYield), longSleep)
		w.noYieldsUntil = ended + w.noYieldTime
	}
}

// Yield lets other threads and processes run. A call that users poll in a loop yields
// through Idle instead.
func (e *Engine) Yield() {
	pass := e.Gate.StepOut()
	if e.Gate.hasGoroutines.Load() {
		runtime.Gosched()
	}
	e.waiting.sleeper.Yield()
	e.Gate.Return(pass)
}

// Idle is for a test or a probe that has found nothing. On a crowded host, the rank that it is
// polling for may need this core.
func (e *Engine) Idle() {
	if e.crowded || e.Gate.hasGoroutines.Load() {
		e.Yield()
	}
}
