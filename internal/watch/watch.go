// Package watch follows a process's long waits: for its page, which mpigo stat reads, for its deadlock
// detector, and for a launcher that has to know whether a rank that has departed is needed.
package watch

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/check"
	"mpigo/internal/engine"
	"mpigo/internal/hang"
	"mpigo/internal/network"
	"mpigo/internal/symbol"
	"mpigo/internal/tool"
)

var (
	detectDeadlock = tool.Declare(tool.Setting{
		Name: "DETECT_DEADLOCK", Kind: tool.Boolean, Default: "1", Verbosity: tool.UserBasic,
		Help: "End the job, with a report, when no rank can ever proceed.",
	})
	// The least is above the time after which a reader may take a window's lock out of turn.
	deadlockPatience = tool.Declare(tool.Setting{
		Name: "DEADLOCK_PATIENCE", Default: "2000", Min: 250, Max: 86400e3, Verbosity: tool.UserDetail,
		Help: "Milliseconds for which a rank waits, with nothing happening, before it joins the search for a deadlock.",
	})
)

// A Program is the C or Fortran code around a process, as reports on hangs need to know it.
type Program interface {
	// Joined gives the process's rank, and a word, or nil, for the return address of each call.
	Joined(rank int, latest *atomic.Uint64)
	// Call returns the procedure that this thread is in, and its return address in the program.
	Call() (procedure string, from uintptr)
	// Threads returns the number of the program's threads, or more.
	Threads() int
	// FlushOutput writes out what the program has printed.
	FlushOutput()
}

const (
	lookInterval = 5 * time.Millisecond
	showInterval = 100 * time.Millisecond
)

// A Process is what a watch has to ask about MPI's objects.
type Process interface {
	// Comm returns the communicator with a context, or nil.
	Comm(context uint64) Comm
	// Initialized reports whether the world model is live.
	Initialized() bool
	// OneCaller reports whether the thread level forbids other threads to call.
	OneCaller() bool
	// OpenToOthers reports whether something outside the job could end a wait.
	OpenToOthers() bool
	// Threaded reports whether several threads may call at once.
	Threaded() bool
	Abort(status int)
}

// A Comm is a communicator, as reports name it.
type Comm interface {
	Label() string
	// Peers returns the peer number of each rank that its messages can address.
	Peers() []int32
}

// A Watch is used inside the gate.
type Watch struct {
	process    Process
	network    *network.Network
	program    Program // nil for a Go program
	page       *hang.Page
	detector   *hang.Detector // nil if turned off or retired
	checker    *check.Checker // nil unless the process is checked
	standstill *standstill    // its detector, until that is retired
	patience   time.Duration
	posted     bool

	survivors survivors

	polling    polling
	finalizing bool // the rank is in the part of Finalize that takes all ranks

	waiters []*waiter
	events  uint64 // long waits begun and ended
	round   int    // the detector's

	tally     hang.Tally
	unchanged time.Time // since when
	shown     hang.Tally
	nextShow  time.Time
}

// A waiter is one thread's long wait.
type waiter struct {
	watch                *Watch
	call                 hang.Call
	unnamed              bool // it needs something that no peer is named for, and so perhaps another thread
	optional             bool // it may end without what it needs
	nextLook, nextReport time.Time
	// A waiter is looking in a round, and then has looked.
	looking, looked                 int
	lookingForHolds, lookedForHolds int // likewise, in the rounds of the standstill
}

// Start watches the waits of a network's engine from now on. program may be nil.
func Start(process Process, program Program, n *network.Network, settings *tool.Settings) *Watch {
	w := &Watch{process: process, network: n, program: program, patience: time.Duration(settings.Int(deadlockPatience)) * time.Millisecond}
	if settings.Bool(detectDeadlock) {
		w.startDetector()
	}
	n.Engine.Watch(w.notice, w.receive)
	n.Engine.OnLoss(w.onLoss)
	if !n.Simulated() { // simulated ranks share a process
		w.page = hang.NewPage()
		w.show()
	}
	_, registered := n.Job().(boot.DepartureWatch)
	w.polling.due.Store(registered)
	if program != nil {
		program.Joined(n.Place.Rank, w.page.Latest())
	}
	return w
}

// Retire is called when all ranks are known to be in Finalize, and before any may exit, which
// would make an error of a detector's message that is still crossing a network.
func (w *Watch) Retire() {
	w.detector, w.standstill = nil, nil
	if w.posted {
		w.network.Engine.Flush()
	}
}

func (w *Watch) show() {
	if w.page != nil {
		w.page.Show(w.state())
	}
}

// ShowFinished may be called outside the gate.
func (w *Watch) ShowFinished() {
	place := w.network.Place
	w.page.Show(hang.Rank{Job: place.Job, Rank: place.Rank, Size: place.Size, Phase: hang.Finalized})
}

func (w *Watch) notice() engine.WaitWatcher {
	waiter := &waiter{watch: w, call: w.currentCall()}
	waiter.call.Since = int(time.Now().Unix())
	w.waiters = append(w.waiters, waiter)
	w.nextShow = time.Time{}
	w.events++
	return waiter
}

func (t *waiter) Leave() {
	w := t.watch
	w.waiters = slices.DeleteFunc(w.waiters, func(other *waiter) bool { return other == t })
	w.events++
	w.show()
}

func (t *waiter) Due() bool {
	t.looking = t.watch.round
	if s := t.watch.standstill; s != nil {
		t.lookingForHolds = s.round
	}
	return !time.Now().Before(t.nextLook)
}

func (t *waiter) Look(needs []engine.Need) {
	w := t.watch
	t.looked = t.looking
	t.call.Wants, t.call.More = w.wants(needs)
	t.unnamed = len(needs) == 0 || slices.ContainsFunc(needs, func(n engine.Need) bool { return n.Peer == nil && n.Envelope == nil })
	t.optional = slices.ContainsFunc(needs, func(n engine.Need) bool { return n.Optional })
	now := time.Now()
	if tally, _ := w.count(); tally != w.shown && now.After(w.nextShow) {
		w.shown, w.nextShow = tally, now.Add(showInterval)
		w.show()
	}
	if !t.optional {
		t.reportAfterDeparture()
	}
	// With sessions alone a peer may have exited, which a network would report as a loss.
	if w.detector != nil && w.network.TryMeetAll() && (w.process.Initialized() || !w.network.Networked()) {
		w.detector.Step()
	}
	if w.standstill != nil {
		w.standstill.look(t, needs)
	}
	t.nextLook = time.Now().Add(lookInterval + 20*time.Since(now))
}

// count also notes when the tally last changed.
func (w *Watch) count() (tally hang.Tally, underWay bool) {
	a, underWay := w.network.Engine.Activity()
	tally = hang.Tally{Sent: a.Sent, Received: a.Received, Events: a.Steps + w.events}
	if tally != w.tally {
		w.tally, w.unchanged = tally, time.Now()
	}
	return tally, underWay
}

// Stuck returns this rank's tally, and whether every waiting thread has long had nothing to do and has looked again in this round.
func (w *Watch) Stuck(round int) (hang.Tally, bool) {
	w.round = round
	tally, underWay := w.count()
	if underWay || time.Since(w.unchanged) < w.patience || w.otherJobMayCall() || w.checker != nil && w.checker.Holding() ||
		slices.ContainsFunc(w.waiters, func(t *waiter) bool { return t.looked != round }) {
		return tally, false
	}
	if w.otherThreadMayCall() {
		tally.Doubts = 1
		return tally, time.Since(w.unchanged) >= w.longPatience()
	}
	return tally, true
}

// longPatience is for what cannot be proved; by default it is 30 s.
func (w *Watch) longPatience() time.Duration { return 15 * w.patience }

// otherJobMayCall also minds receives that outlive their communicator, or come before it.
func (w *Watch) otherJobMayCall() bool {
	return w.process.OpenToOthers() || w.network.HasForeignPeers() && slices.ContainsFunc(w.waiters, func(t *waiter) bool {
		return t.call.More > 0 || slices.ContainsFunc(t.call.Wants, func(want hang.Want) bool { return uint(want.Peer) >= uint(w.network.Place.Size) })
	})
}

// otherThreadMayCall trusts a thread level that forbids it.
func (w *Watch) otherThreadMayCall() bool {
	if slices.ContainsFunc(w.waiters, func(t *waiter) bool { return t.optional }) {
		return true
	}
	if w.process.OneCaller() && !w.waiters[0].unnamed {
		return false
	}
	if w.program == nil {
		return programsGoroutines(len(w.waiters)) != len(w.waiters) || usesAfterFunc()
	}
	return w.program.Threads() != len(w.waiters)
}

func (w *Watch) Describe() hang.Rank {
	r := w.state()
	if program := w.program; program != nil {
		program.FlushOutput()
		r.Locate(symbol.ReadMap(symbol.Self))
	}
	return r
}

func (w *Watch) Deadlocked(ranks []hang.Rank) {
	hang.Resolve(ranks, symbol.Resolve)
	tool.Complain("%sTo keep such a job for a debugger, set %s=0.", hang.Deadlock(ranks), detectDeadlock.Variable())
	if w.checker != nil {
		w.checker.Deadlocked(ranks, hang.Deadlock(ranks))
	}
	w.process.Abort(1)
}

func (w *Watch) Stalled(ranks []hang.Rank) {
	hang.Resolve(ranks, symbol.Resolve)
	tool.Complain("every rank waits, and nothing has happened for %v. The job goes on, since other threads of the program might yet call MPI.\n%s",
		w.longPatience(), strings.TrimSpace(hang.Snapshot(ranks)))
}
