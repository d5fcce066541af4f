package rma

import (
	"sync/atomic"
	"time"
)

// A windowLock is a readers-writer lock that works in shared memory. Writers go in the order of
// their tickets; readers that come while one holds or waits all go right after it. So nobody starves.
//
// Plain tickets for all would be simpler, but the standard lets a program count on getting a
// lock when no conflicting one is held. So a reader that runs out of patience behind a writer
// that is itself only waiting joins the readers that hold the lock.
//
// Every change of state is one atomic operation, and state never has writerHolds together with a holding reader.
// Only the writer whose ticket is being served sets writerWaits or writerHolds. When it leaves, one swap turns all
// waiting readers into holders and starts a new phase; so a waiting reader that sees another phase holds the lock already.
type windowLock struct {
	state            atomic.Uint64
	tickets, serving atomic.Uint64
}

// The fields of a windowLock's state.
const (
	countBits     = 24
	countMask     = 1<<countBits - 1
	holdingReader = 1
	waitingReader = 1 << countBits
	writerHolds   = 1 << (2 * countBits)
	writerWaits   = writerHolds << 1
	phaseUnit     = writerWaits << 1 // the bits from here up count writers that have left
)

const patience = 200 * time.Millisecond

// A claim is a place in the queue for a windowLock. It cannot be given up.
type claim struct {
	lock      *windowLock
	exclusive bool
	held      bool
	turn      uint64    // a writer's ticket, or the phase in which a reader came
	since     time.Time // when a reader came
}

func (l *windowLock) tryShared() bool {
	for {
		s := l.state.Load()
		if s&(writerHolds|writerWaits) != 0 {
			return false
		}
		if l.state.CompareAndSwap(s, s+holdingReader) {
			return true
		}
	}
}

func (l *windowLock) claim(kind LockType) claim {
	if kind == LockExclusive {
		return claim{lock: l, exclusive: true, turn: l.tickets.Add(1) - 1}
	}
	for !l.tryShared() {
		if s := l.state.Load(); s&(writerHolds|writerWaits) != 0 && l.state.CompareAndSwap(s, s+waitingReader) {
			return claim{lock: l, turn: s / phaseUnit, since: time.Now()}
		}
	}
	return claim{held: true}
}

// granted takes the lock if it can, and reports whether it is held.
func (c *claim) granted() bool {
	switch {
	case c.held:
	case c.exclusive:
		c.held = c.lock.serving.Load() == c.turn && c.lock.admitWriter()
	default:
		s := c.lock.state.Load()
		c.held = s/phaseUnit != c.turn ||
			s&writerHolds == 0 && time.Since(c.since) > patience && c.lock.state.CompareAndSwap(s, s-waitingReader+holdingReader)
	}
	return c.held
}

func (l *windowLock) admitWriter() bool {
	for {
		switch s := l.state.Load(); {
		case s&countMask == 0:
			if l.state.CompareAndSwap(s, s&^writerWaits|writerHolds) {
				return true
			}
		case s&writerWaits != 0:
			return false
		default:
			l.state.Or(writerWaits)
		}
	}
}

// release reports whether somebody may have been waiting for it.
func (l *windowLock) release(kind LockType) (awaited bool) {
	if kind == LockShared {
		s := l.state.Add(^uint64(holdingReader - 1))
		return s&countMask == 0 && s&writerWaits != 0
	}
	for {
		s := l.state.Load()
		readers := s / waitingReader & countMask
		if l.state.CompareAndSwap(s, s&^(phaseUnit-1)+phaseUnit+readers*holdingReader) {
			return l.serving.Add(1) != l.tickets.Load() || readers > 0
		}
	}
}
