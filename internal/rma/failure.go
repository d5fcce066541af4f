package rma

import (
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// In a job that survives deaths, ranks reach each other's windows only by messages. So a lock and an accumulate lie in their
// target's own memory, and no death leaves one half taken. Locks and operations between the living go on working;
// fences and the epochs of Post and Start fail once any member has died.

// failure returns why nothing more can be done at the target, or nil.
func (t *target) failure() error {
	if t.gone != nil {
		return t.gone
	}
	return t.peer.Lost()
}

func (s *service) onLoss(lost *engine.Peer) {
	for _, w := range s.windows {
		for i := range w.targets {
			if t := &w.targets[i]; t.peer == lost {
				t.out.abandon()
				w.reclaimLock(t)
			}
		}
	}
}

// reclaimLock takes back what a dead origin held. After a writer the memory may be half changed, so nobody is granted the lock again.
func (w *Win) reclaimLock(origin *target) {
	if in := origin.in; in != nil && in.held != 0 {
		w.tainted = w.tainted || in.held == LockExclusive
		w.release(w.self, in.held)
		in.held = 0
	}
}

func errTainted(rank int) error {
	return mpierr.ProcFailed.New("a process has died while it held the exclusive lock of rank %d, whose part of the window may be half written", rank)
}

// sayGone answers a message for a window that has been freed here, as it may have been without the others after a death.
func (s *service) sayGone(to *engine.Peer, window uint64) {
	h := header{window: window, kind: goneMessage}
	s.engine.Post(to, engine.WindowChannel, bytesOf(&h), nil)
}

func (w *Win) onGone(from *engine.Peer) {
	for i := range w.targets {
		if t := &w.targets[i]; t.peer == from {
			t.gone = mpierr.ProcFailed.New("rank %d has given the window up after a failure", t.rank)
			t.out.abandon()
		}
	}
}

// closeEpochs ends whatever is open on a window that has failed, so that it can be freed and no rank waits for this one's locks.
func (w *Win) closeEpochs() {
	w.releaseAll(w.targets)
	w.epoch, w.locks, w.exposure.open = closed, 0, false
}

// giveUp disposes of a window that other ranks may still have. Memory that they share stays theirs, until the job ends.
func (w *Win) giveUp() {
	w.memory.ownRegion = false
	w.dispose()
}
