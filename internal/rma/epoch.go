package rma

import "mpigo/internal/mpierr"

// An Assertion is a set of promises about the calls around a synchronisation.
type Assertion int

// The assertions. NoCheck and NoSucceed have an effect; the others are accepted.
const (
	NoCheck Assertion = 1024 << iota
	NoPrecede
	NoPut
	NoStore
	NoSucceed
)

// An epoch says what opened this rank's access to the window.
type epoch uint8

const (
	closed epoch = iota
	// A fence opens an epoch only if an operation follows it.
	fenced
	fenceInUse
	started
	locked
	lockedAll
)

// Passive reports whether this rank holds a lock on some rank's memory.
func (w *Win) Passive() bool { return w.epoch >= locked }

// admit returns an error unless an epoch lets an operation reach the target.
func (w *Win) admit(t *target) error {
	if w.epoch == lockedAll || t.open {
		return nil
	}
	return w.admitOtherwise(t)
}

func (w *Win) admitOtherwise(t *target) error {
	switch w.epoch {
	case fenced, fenceInUse:
		w.epoch = fenceInUse
		return nil
	case started:
		return mpierr.RMASync.New("rank %d is not in the group given to MPI_Win_start", t.rank)
	case locked:
		return notLocked(t)
	}
	return mpierr.RMASync.New("no epoch is open; call MPI_Win_fence, MPI_Win_start, MPI_Win_lock or MPI_Win_lock_all first")
}

func notLocked(t *target) error {
	return mpierr.RMASync.New("rank %d is not locked; call MPI_Win_lock on it first", t.rank)
}

func (w *Win) checkPassive() error {
	if !w.Passive() {
		return mpierr.RMASync.New("the window is not locked; call MPI_Win_lock or MPI_Win_lock_all first")
	}
	return nil
}

func (w *Win) checkNoAccess() error {
	if w.epoch <= fenced {
		return nil
	}
	calls := [...][2]string{
		fenceInUse: {"fence", "fence"}, started: {"start", "complete"}, locked: {"lock", "unlock"}, lockedAll: {"lock_all", "unlock_all"},
	}[w.epoch]
	return mpierr.RMASync.New("the epoch that MPI_Win_%s opened is still open; close it with MPI_Win_%s first", calls[0], calls[1])
}

func (w *Win) checkNoExposure() error {
	if w.exposure.open {
		return mpierr.RMASync.New("the epoch that MPI_Win_post opened is still open; close it with MPI_Win_wait first")
	}
	return nil
}
