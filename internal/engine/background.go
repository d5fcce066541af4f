package engine

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"mpigo/internal/tool"
	"mpigo/provider"
)

// BackgroundProgress is the setting that turns it off.
var BackgroundProgress = tool.Declare(tool.Setting{
	Name: "BACKGROUND_PROGRESS", Kind: tool.Boolean, Default: "1", Verbosity: tool.UserDetail,
	Help: "Go on with messages, collectives, windows and files while the program is outside MPI.",
})

// While the program is away, a goroutine makes progress for it. That sleeps on the doorbell and the
// sockets and never spins, so a rank that nobody needs is not disturbed. The program's return costs no
// switch of threads: it takes the providers back itself, and the goroutine finds out when it next wakes.
//
// The goroutine touches the engine only inside the gate, and polls or arms only while away is set. Whoever clears away
// disarms the providers inside the gate, before any call of the program's. So at most one side has them armed.
type background struct {
	off     bool
	away    atomic.Bool
	called  chan struct{} // nil until the goroutine has started
	sleeper *systemSleeper
	timer   *time.Timer
	wasOpen bool // the gate, when the program went

	catchingUp bool

	// These belong to the gate, but for readable while the goroutine sleeps.
	armed    []provider.Provider
	fds      []int
	readable []bool
}

const (
	firstBackgroundSleep = 4 * time.Millisecond
	backgroundBackoff    = 8
	never                = 1000 * time.Hour
)

// Away says that the program has been outside MPI for a while. No thread may be in the gate, nor enter it before Back.
func (e *Engine) Away() {
	b := &e.background
	if b.off || b.called == nil && !e.startBackground() {
		return
	}
	b.wasOpen = e.Gate.closeUnused()
	b.call()
}

// StartBackgroundProgress has the goroutine make progress until StopBackgroundProgress. It is called inside a gate that is shared, as a Go program's is.
func (e *Engine) StartBackgroundProgress() {
	if b := &e.background; !b.off && (b.called != nil || e.startBackground()) {
		b.call()
	}
}

// StopBackgroundProgress takes the providers back from the goroutine, if that has them. It is called inside the gate.
func (e *Engine) StopBackgroundProgress() {
	if b := &e.background; b.away.Load() {
		b.away.Store(false)
		e.disarmBackground()
	}
}

func (b *background) call() {
	b.away.Store(true)
	b.sleeper.Wake() // it may still be sleeping on the descriptors of the last absence
	select {
	case b.called <- struct{}{}:
	default:
	}
}

// Back says that the program is about to enter the gate again.
func (e *Engine) Back() {
	b := &e.background
	if b.away.Swap(false) {
		e.Gate.reopen(b.wasOpen, e.disarmBackground)
	}
}

// CatchUp is called inside the gate once a tick while the program keeps calling. If none of its calls has made progress,
// as local ones do not, it makes some. It reports whether the next call should do so again.
func (e *Engine) CatchUp() (again bool) {
	const mostPolls = 64
	b := &e.background
	if !e.polled && !b.off && !b.catchingUp {
		b.catchingUp = true
		for polls := 0; polls < mostPolls && e.Progress(); polls++ {
			again = true
		}
		b.catchingUp = false
	}
	e.polled = false
	return again
}

// InBackground reports whether progress is being made that the program has not asked for. That must not run
// the program's callbacks, so a task that needs one stops there.
func (e *Engine) InBackground() bool {
	return e.Gate.holder == backgroundGoroutine || e.background.catchingUp
}

func (e *Engine) startBackground() bool {
	b := &e.background
	sleeper, err := newSystemSleeper()
	if err != nil {
		return false // perhaps there is a descriptor to spare next time
	}
	b.called, b.sleeper, b.timer = make(chan struct{}, 1), sleeper, time.AfterFunc(never, func() {})
	go func() {
		debug.SetPanicOnFault(true)
		defer func() { e.config.Fatal(fmt.Errorf("while the program was outside MPI: %w", ErrorOf(recover()))) }()
		for range b.called {
			e.progressInBackground()
		}
	}()
	return true
}

// progressInBackground makes progress until the program is back.
func (e *Engine) progressInBackground() {
	b, limit := &e.background, firstBackgroundSleep
	for b.away.Load() {
		e.Gate.lock(backgroundGoroutine)
		e.disarmBackground()
		for b.away.Load() && e.Gate.wanted.Load() == 0 && e.Progress() {
			limit = firstBackgroundSleep
		}
		var sleep time.Duration
		if b.away.Load() {
			sleep = e.armBackground(limit)
		}
		e.Gate.Leave()
		if sleep > 0 {
			e.sleepInBackground(sleep)
			limit = min(backgroundBackoff*limit, never)
		} else {
			limit = firstBackgroundSleep
		}
	}
}

// armBackground returns for how long to sleep, or 0 if something has happened meanwhile.
func (e *Engine) armBackground(limit time.Duration) time.Duration {
	b := &e.background
	b.fds, b.readable = b.fds[:0], b.readable[:0]
	if limit > firstBackgroundSleep && len(e.networks)+len(e.tasks) == 0 {
		limit = never // the first sleep has caught a ring that was missed, and nothing else goes by the clock
	}
	if slices.ContainsFunc(e.tasks, isLocal) {
		limit = min(limit, longSleep) // nothing rings for it
	}
	for _, p := range e.providers {
		if needsPolls(p) && !e.expectsTraffic() {
			limit = min(limit, longSleep)
			continue
		}
		b.armed, b.fds, b.readable = append(b.armed, p), append(b.fds, p.Arm()), append(b.readable, false)
	}
	if !e.staysIdle(func() bool { return !b.away.Load() }) {
		return 0
	}
	return limit
}

func (e *Engine) sleepInBackground(limit time.Duration) {
	b := &e.background
	// A collection that begins just as this thread enters the kernel is held up until Go's monitor
	// looks, which it does only while a timer is pending.
	b.timer.Reset(100 * time.Millisecond)
	b.sleeper.Sleep(b.fds, b.readable, limit)
}

func (e *Engine) disarmBackground() {
	b := &e.background
	for i, p := range b.armed {
		p.Disarm(e.Gate.holder == backgroundGoroutine && b.readable[i])
	}
	b.armed = b.armed[:0]
}

func needsPolls(p provider.Provider) bool {
	_, ok := unpaced(p).(provider.Polled)
	return ok
}

// expectsTraffic reports whether this rank has started anything, or has windows that others may use.
func (e *Engine) expectsTraffic() bool {
	return !e.posted.empty() || len(e.transfers)+len(e.backlogged)+len(e.tasks) > 0 || e.handlers[WindowChannel] != nil
}
