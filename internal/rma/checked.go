package rma

import (
	"mpigo/internal/check"
	"mpigo/internal/mpi"
	"mpigo/internal/reduce"
)

// The build fails unless the checker numbers the assertions as this package does.
var _ [NoSucceed]byte = [check.NoSucceed]byte{}

// startCheck decides which targets the short ways may serve: in a process that is checked, none.
func (w *Win) startCheck(memory Segment) {
	if checker := w.comm.Process().Checker(); checker != nil {
		w.checked = checker.NewWindow(w.comm.CheckedTeam())
		if w.flavor == Created {
			w.checked.Attach(memory.Base, memory.Size)
		}
	}
	for i := range w.targets {
		w.targets[i].short = w.targets[i].mapped && w.checked == nil
	}
}

// performChecked waits for what an operation fetches, so that a later change of its buffer is known to be the program's.
func (w *Win) performChecked(o operation, withRequest bool) (*mpi.Request, error) {
	t, err := w.check(&o)
	if err != nil {
		w.checked.Refused(o.origin, o.result)
		return nil, err
	}
	var issued *check.Issued
	if t != nil {
		if withRequest && !w.Passive() {
			w.checked.Habit("a one-sided call with a request is made without a lock")
		}
		issued = w.checked.Issue(w.accessOf(t, &o))
		err = w.performLocally(t, &o, withRequest)
		issued.Performed()
	}
	if err != nil || !withRequest {
		return nil, err
	}
	var r *mpi.Request
	if o.request != nil { // it has the target's refusal, if any
		r = w.comm.Process().NewRequest(w, o.request)
	} else {
		r = w.comm.Process().Completed()
	}
	if issued != nil {
		issued.Attach(r.Checked(), t.rank)
	}
	return r, nil
}

func (w *Win) performLocally(t *target, o *operation, withRequest bool) error {
	done, err := w.performDirectly(t, o)
	if !done {
		if withRequest {
			o.request = &request{peer: t.peer}
		}
		w.outbox(t).submit(o)
		if o.kind.answered() || withRequest {
			t.out.completeLocally()
		}
	}
	w.pollAfter(o)
	return err
}

func (w *Win) accessOf(t *target, o *operation) check.Access {
	a := check.Access{Target: t.rank, Offset: o.offset, Count: o.target.Count, Type: o.target.Type, Op: o.op, Result: o.result}
	if o.kind == swapping {
		a.Compare = one(o.compare, o.target.Type)
	}
	if o.kind != getting && o.op != reduce.NoOp {
		a.Origin = o.origin
	}
	switch {
	case w.epoch == started:
		a.Epoch = check.Started
	case w.epoch == lockedAll || w.epoch == locked && t.held == LockShared:
		a.Epoch = check.SharedLock
	case w.epoch == locked: // with MPI_MODE_NOCHECK, the program has other means of exclusion
		a.Epoch = check.ExclusiveLock
	}
	return a
}

// checkCompletion is called before the operations on a rank, or on check.AllTargets, are completed at their targets.
func (w *Win) checkCompletion(rank int) {
	if w.checked != nil {
		w.checked.Complete(rank)
	}
}

func (w *Win) checkLocalCompletion(rank int) {
	if w.checked != nil {
		w.checked.CompleteLocally(rank)
	}
}

// checkOpening is for a call that opens an access epoch. Unless it takes a shared lock, it orders this rank after others.
func (w *Win) checkOpening(assert Assertion, shared bool) {
	if w.checked == nil {
		return
	}
	w.checked.Synchronizes(check.Assertions(assert), check.NoCheck)
	if !shared {
		w.checked.Learns()
	}
}

func (w *Win) checkLearning() {
	if w.checked != nil {
		w.checked.Learns()
	}
}
