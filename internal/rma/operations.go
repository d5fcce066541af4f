package rma

import (
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/reduce"
)

// A Target is a buffer in some rank's part of a window: Count items of Type, the first at
// Disp of that rank's displacement units. Rank may be mpi.ProcNull.
//
// An operation on it needs an open epoch, and is complete when that is closed or flushed.
// Until then the caller's buffers are the operation's.
type Target struct {
	Rank, Disp, Count int
	Type              *datatype.Type
}

// An operation is one call's work.
type operation struct {
	kind           operationKind
	target         Target
	origin, result datatype.Buffer // what goes to the target, and where its old contents go
	compare        unsafe.Pointer
	op             *reduce.Op
	request        *request // nil unless the call returns one

	// Checking fills these in.
	basic    *datatype.Type // of an atomic operation's elements
	offset   int            // of the target buffer in the window
	supplied int            // bytes that go to the target
	size     int            // bytes of the target buffer that are touched
}

type operationKind uint8

const (
	putting operationKind = iota
	accumulating
	// The target answers from here on.
	getting
	fetching
	swapping
	flushing
	unlocking
)

func (k operationKind) answered() bool { return k >= getting }
func (k operationKind) atomic() bool   { return k == accumulating || k == fetching || k == swapping }

// Put copies origin to the target.
func (w *Win) Put(origin datatype.Buffer, to Target) error {
	if alike(origin, to) {
		if t, memory, size := w.plainTarget(to); t != nil {
			move(memory, origin.Base, size)
			w.poll()
			return nil
		}
	}
	return w.perform(&operation{kind: putting, target: to, origin: origin})
}

// Get copies the target to result.
func (w *Win) Get(result datatype.Buffer, from Target) error {
	if alike(result, from) {
		if t, memory, size := w.plainTarget(from); t != nil {
			move(result.Base, memory, size)
			w.pollAndYield()
			return nil
		}
	}
	return w.perform(&operation{kind: getting, target: from, result: result})
}

// Accumulate combines origin into the target with a predefined operation, atomically for each
// element. One rank's atomic operations on an element take effect in the order of their calls.
func (w *Win) Accumulate(origin datatype.Buffer, to Target, op *reduce.Op) error {
	if alike(origin, to) && op != reduce.NoOp && w.accumulatePlainly(origin.Base, nil, to, op) {
		w.poll()
		return nil
	}
	return w.perform(&operation{kind: accumulating, target: to, origin: origin, op: op})
}

// GetAccumulate is an Accumulate that puts the target's former contents into result.
// With reduce.NoOp it ignores origin.
func (w *Win) GetAccumulate(origin, result datatype.Buffer, to Target, op *reduce.Op) error {
	if alike(result, to) && (op == reduce.NoOp || alike(origin, to)) && w.accumulatePlainly(origin.Base, result.Base, to, op) {
		w.pollAndYield()
		return nil
	}
	return w.perform(&operation{kind: fetching, target: to, origin: origin, result: result, op: op})
}

// FetchAndOp is a GetAccumulate of one element of a predefined type.
func (w *Win) FetchAndOp(origin, result unsafe.Pointer, t *datatype.Type, rank, disp int, op *reduce.Op) error {
	if err := checkPredefined(t); err != nil {
		return err
	}
	if arePlain(origin, result, result) && w.accumulatePlainly(origin, result, Target{rank, disp, 1, t}, op) {
		w.pollAndYield()
		return nil
	}
	return w.GetAccumulate(one(origin, t), one(result, t), Target{rank, disp, 1, t}, op)
}

// CompareAndSwap atomically replaces one integer, truth value or byte with origin if it equals
// compare, and puts its former value into result.
func (w *Win) CompareAndSwap(origin, compare, result unsafe.Pointer, t *datatype.Type, rank, disp int) error {
	if err := checkComparable(t); err != nil {
		return err
	}
	if arePlain(origin, compare, result) && w.swapPlainly(origin, compare, result, Target{rank, disp, 1, t}) {
		w.pollAndYield()
		return nil
	}
	return w.perform(&operation{kind: swapping, target: Target{rank, disp, 1, t},
		origin: one(origin, t), result: one(result, t), compare: compare, op: reduce.Replace})
}

func one(base unsafe.Pointer, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: base, Count: 1, Type: t}
}

// Rput is a Put with a request that completes when origin is free.
// Like the other operations with requests, it needs a lock.
func (w *Win) Rput(origin datatype.Buffer, to Target) (*mpi.Request, error) {
	return w.begin(&operation{kind: putting, target: to, origin: origin})
}

// Rget is a Get with a request that completes when result is filled.
func (w *Win) Rget(result datatype.Buffer, from Target) (*mpi.Request, error) {
	return w.begin(&operation{kind: getting, target: from, result: result})
}

// Raccumulate is an Accumulate with a request that completes when origin is free.
func (w *Win) Raccumulate(origin datatype.Buffer, to Target, op *reduce.Op) (*mpi.Request, error) {
	return w.begin(&operation{kind: accumulating, target: to, origin: origin, op: op})
}

// RgetAccumulate is a GetAccumulate with a request that completes when result is filled.
func (w *Win) RgetAccumulate(origin, result datatype.Buffer, to Target, op *reduce.Op) (*mpi.Request, error) {
	return w.begin(&operation{kind: fetching, target: to, origin: origin, result: result, op: op})
}

func (w *Win) perform(o *operation) error {
	if w.checked != nil {
		_, err := w.performChecked(*o, false)
		return err
	}
	t, err := w.check(o)
	if t == nil {
		return err
	}
	done, err := w.performDirectly(t, o)
	if !done {
		w.outbox(t).submit(o)
	}
	w.pollAfter(o)
	return err
}

// begin takes an epoch of any kind, as other MPIs do. The standard allows requests only under a lock.
func (w *Win) begin(o *operation) (*mpi.Request, error) {
	if w.checked != nil {
		return w.performChecked(*o, true)
	}
	t, err := w.check(o)
	done := true
	if t != nil {
		done, err = w.performDirectly(t, o)
	}
	if err != nil {
		return nil, err
	}
	defer w.pollAfter(o)
	if done {
		return w.comm.Process().Sent(), nil
	}
	r := &request{peer: t.peer}
	o.request = r
	w.outbox(t).submit(o)
	return w.comm.Process().NewRequest(w, r), nil
}

// performDirectly does an operation without the target's help, and reports whether it could.
func (w *Win) performDirectly(t *target, o *operation) (done bool, err error) {
	if t.mapped {
		w.performMapped(t, o)
		return true, nil
	}
	if t.kernel && w.suitsKernel(t, o) {
		return w.performByKernel(t, o)
	}
	return false, nil
}

func (w *Win) pollAfter(o *operation) {
	if o.kind.answered() {
		w.pollAndYield()
	} else {
		w.poll()
	}
}
