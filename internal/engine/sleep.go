package engine

import (
	"sync"
	"time"
)

// A Sleeper gives up the core.
type Sleeper interface {
	Yield()
	// Sleep returns when one of fds is readable, which it marks, after Wake, or when the time is up.
	Sleep(fds []int, readable []bool, limit time.Duration)
	// Wake may be called from any thread. It ends the present Sleep, or the next.
	Wake()
}

// waiters is what the waiting threads of a process share. One at a time watches the providers;
// the others sleep until it wakes.
//
// All of it belongs to the gate, but for fds and readable, which are the watching thread's. That thread leaves the gate
// only with watching set and woken clear, so whoever changes anything meanwhile finds it so and wakes it. A Wake that
// comes before the Sleep is kept, so none is lost.
type waiters struct {
	sleeper    Sleeper
	system     *systemSleeper // if the engine made it
	spins      int
	briefSpins int // those that Wait does first, in a loop with nothing else in it
	awake      time.Duration

	began         time.Time
	slowYields    int           // in a row
	noYieldTime   time.Duration // how long yields were last done without
	noYieldsUntil time.Duration

	notice   func() WaitWatcher // or nil
	steps    uint64             // of tasks that moved
	flushing int                // threads that wait for a network to settle

	watching bool
	woken    bool
	others   sync.Cond
	fds      []int
	readable []bool
}

func (w *waiters) init(config Config) (err error) {
	w.sleeper = config.Sleeper
	if w.sleeper == nil {
		w.system, err = newSystemSleeper()
		w.sleeper = w.system
	}
	w.spins, w.briefSpins = spins, spins/4
	w.awake = time.Duration(config.Settings.Int(awakeTime)) * time.Microsecond
	w.began = time.Now()
	w.others.L = gateLocker{config.Gate}
	return err
}

func (w *waiters) clock() time.Duration { return time.Since(w.began) }

func (w *waiters) close() error {
	if w.system == nil {
		return nil
	}
	return w.system.close()
}

type gateLocker struct{ gate *Gate }

func (l gateLocker) Lock()   { l.gate.Enter() }
func (l gateLocker) Unlock() { l.gate.Leave() }

// WakeWaiters makes this process's sleeping threads look again at what they wait for. It is called inside the gate.
func (e *Engine) WakeWaiters() {
	if w := &e.waiting; w.watching && !w.woken {
		w.woken = true
		w.sleeper.Wake()
	}
}

func (e *Engine) sleep(limit time.Duration, reached func() bool) {
	w := &e.waiting
	if w.watching {
		w.others.Wait()
		return
	}
	w.watching, w.woken = true, true // no need to be woken while still polling
	w.fds, w.readable = w.fds[:0], w.readable[:0]
	for _, p := range e.providers {
		w.fds, w.readable = append(w.fds, p.Arm()), append(w.readable, false)
	}
	if e.staysIdle(reached) {
		w.woken = false
		e.Gate.Outside(func() { w.sleeper.Sleep(w.fds, w.readable, limit) })
	}
	for i, readable := range w.readable {
		e.providers[i].Disarm(readable)
	}
	w.watching = false
	w.others.Broadcast()
}

// staysIdle catches what peers did before they could see that this rank is armed.
func (e *Engine) staysIdle(reached func() bool) bool {
	for armed, last := e.waiting.clock(), false; !last; {
		last = e.waiting.clock()-armed > armedTime
		if e.Progress() || reached() {
			return false
		}
	}
	return true
}
