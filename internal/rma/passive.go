package rma

import (
	"cmp"
	"slices"

	"mpigo/internal/check"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/shmem"
)

// A LockType says whether others may hold a lock at the same time.
type LockType int

// The types of lock.
const (
	LockExclusive LockType = 301
	LockShared    LockType = 302
)

// A verdict is how far a request for a lock has come.
type verdict uint8

const (
	granted verdict = iota
	undecided
	denied
	tainted
)

func verdictOf(f flags) verdict {
	switch {
	case f&taintedFlag != 0:
		return tainted
	case f&refusedFlag != 0:
		return denied
	}
	return granted
}

// Lock lets this rank reach one target, until Unlock. It returns when it has the lock; after an error it has none.
func (w *Win) Lock(kind LockType, rank int, assert Assertion) error {
	if kind != LockExclusive && kind != LockShared {
		return mpierr.LockType.New("lock type %d is neither MPI_LOCK_EXCLUSIVE nor MPI_LOCK_SHARED", kind)
	}
	if w.epoch != locked {
		if err := w.checkNoAccess(); err != nil {
			return err
		}
	}
	if rank == mpi.ProcNull {
		return nil
	}
	t, err := w.target(rank)
	if err != nil {
		return err
	}
	if t.open || t.locking {
		return mpierr.RMASync.New("this process has already locked rank %d; call MPI_Win_unlock first", rank)
	}
	if assert&NoCheck == 0 {
		t.locking = true
		err = w.acquire(t, kind)
		t.locking = false
	}
	if err = cmp.Or(err, t.failure()); err != nil {
		return err
	}
	w.checkOpening(assert, kind == LockShared && rank != w.self.rank)
	t.open, w.epoch = true, locked
	w.locks++
	return nil
}

// Unlock completes the operations on a target, there too, and gives up its lock.
func (w *Win) Unlock(rank int) error {
	if rank == mpi.ProcNull {
		return nil
	}
	t, err := w.target(rank)
	switch {
	case err != nil:
		return err
	case w.epoch == lockedAll:
		return w.checkNoAccess()
	case w.epoch != locked || !t.open:
		return notLocked(t)
	}
	w.checkCompletion(rank)
	w.beginRelease(t)
	err = w.endRelease(t)
	t.open = false
	w.locks--
	if w.locks == 0 {
		w.epoch = closed
	}
	shmem.Fence()
	w.pollAndYield()
	return err
}

// LockAll takes a shared lock on every rank, until UnlockAll. It is not collective.
func (w *Win) LockAll(assert Assertion) error {
	if err := w.checkNoAccess(); err != nil {
		return err
	}
	w.checkOpening(assert, true)
	w.epoch = lockedAll
	if assert&NoCheck != 0 {
		return nil
	}
	// All locks are tried at once. But to wait for one while holding a later one could deadlock
	// with a program that takes its locks in the order of the ranks.
	for i := range w.targets {
		w.tryShared(&w.targets[i])
	}
	for i := range w.targets {
		if t := &w.targets[i]; w.awaitVerdict(t) == granted {
			t.held = LockShared
		}
	}
	first := slices.IndexFunc(w.targets, func(t target) bool { return t.held == 0 })
	if first < 0 {
		return nil
	}
	err := w.releaseAll(w.targets[first:])
	for i := first; i < len(w.targets) && err == nil; i++ {
		err = w.acquire(&w.targets[i], LockShared)
	}
	if err != nil {
		w.releaseAll(w.targets)
		w.epoch = closed
	}
	return err
}

// UnlockAll completes all operations, at their targets too, and gives up the locks of LockAll.
func (w *Win) UnlockAll() error {
	if w.epoch != lockedAll {
		return mpierr.RMASync.New("the window is not locked by MPI_Win_lock_all")
	}
	w.checkCompletion(check.AllTargets)
	err := w.releaseAll(w.targets)
	w.epoch = closed
	shmem.Fence()
	w.pollAndYield()
	return err
}

func (w *Win) acquire(t *target, kind LockType) error {
	if t.control == nil {
		return w.acquireByMessage(t, kind)
	}
	if c := t.control.lock.claim(kind); !c.granted() {
		w.engine.Await(c.granted, anybody("get a window's lock from"))
	}
	if w.tainted && t == w.self {
		w.release(t, kind)
		return errTainted(t.rank)
	}
	t.held = kind
	return nil
}

func (w *Win) acquireByMessage(t *target, kind LockType) error {
	t.verdict = undecided
	w.signal(t, lockMessage, flagIf(kind == LockExclusive, exclusiveFlag))
	switch w.awaitVerdict(t) {
	case undecided:
		return t.failure()
	case tainted:
		return errTainted(t.rank)
	}
	t.held = kind
	return nil
}

func (w *Win) tryShared(t *target) {
	switch {
	case t.control == nil:
		t.verdict = undecided
		w.signal(t, lockMessage, tryFlag)
	case !w.tainted && t.control.lock.tryShared():
		t.verdict = granted
	default:
		t.verdict = denied
	}
}

func (w *Win) awaitVerdict(t *target) verdict {
	w.await("lock the window of", t, func() bool { return t.verdict != undecided })
	return t.verdict
}

func (w *Win) releaseAll(targets []target) (err error) {
	for i := range targets {
		w.beginRelease(&targets[i])
	}
	for i := range targets {
		err = cmp.Or(err, w.endRelease(&targets[i]))
	}
	return err
}

func (w *Win) beginRelease(t *target) {
	if t.held != 0 && t.control == nil {
		w.outbox(t).submit(&operation{kind: unlocking})
	} else {
		t.out.ask()
	}
}

func (w *Win) endRelease(t *target) error {
	err := t.out.complete()
	if t.held != 0 && t.control != nil && w.release(t, t.held) && t == w.self {
		w.engine.Progress() // hands the lock to a rank that asked by message
	}
	t.held = 0
	return err
}

// release gives up a lock that this process can reach, and reports whether it was awaited.
func (w *Win) release(t *target, kind LockType) bool {
	if !t.control.lock.release(kind) {
		return false
	}
	for i := range w.neighbours {
		w.neighbours[i].Ring()
	}
	w.engine.WakeWaiters()
	return true
}

// Flush completes this rank's operations on a target, there too.
func (w *Win) Flush(rank int) error {
	t, err := w.lockedTarget(rank)
	if t != nil {
		w.checkCompletion(rank)
		err = t.out.complete()
		shmem.Fence()
		w.pollAndYield()
	}
	return err
}

// FlushLocal completes this rank's operations on a target so far that their buffers are free.
func (w *Win) FlushLocal(rank int) error {
	t, err := w.lockedTarget(rank)
	if t != nil {
		w.checkLocalCompletion(rank)
		t.out.completeLocally()
		err = t.out.takeRefusal()
		w.pollAndYield()
	}
	return err
}

// FlushAll is Flush for every target.
func (w *Win) FlushAll() error {
	if err := w.checkPassive(); err != nil {
		return err
	}
	w.checkCompletion(check.AllTargets)
	err := w.completeAll()
	shmem.Fence()
	w.pollAndYield()
	return err
}

// FlushLocalAll is FlushLocal for every target.
func (w *Win) FlushLocalAll() (err error) {
	if err := w.checkPassive(); err != nil {
		return err
	}
	w.checkLocalCompletion(check.AllTargets)
	for _, out := range w.contacted {
		out.completeLocally()
		err = cmp.Or(err, out.takeRefusal())
	}
	w.pollAndYield()
	return err
}

// Sync orders this rank's loads and stores on the window's memory. It needs no epoch.
func (w *Win) Sync() {
	w.checkLearning()
	w.engine.Progress()
	w.pollAndYield()
	shmem.Fence()
}

// lockedTarget returns nil for mpi.ProcNull, and with an error.
func (w *Win) lockedTarget(rank int) (*target, error) {
	if rank == mpi.ProcNull {
		return nil, nil
	}
	t, err := w.target(rank)
	if err != nil {
		return nil, err
	}
	if err := w.checkPassive(); err != nil {
		return nil, err
	}
	if err := w.admit(t); err != nil {
		return nil, err
	}
	return t, nil
}

func (w *Win) completeAll() (err error) {
	for _, out := range w.contacted {
		out.ask()
	}
	for _, out := range w.contacted {
		err = cmp.Or(err, out.complete())
	}
	return err
}
