package mpi

import (
	"cmp"

	"mpigo/internal/check"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// A Request is an operation that goes on after the call that started it.
type Request struct {
	process    *Process
	owner      mpierr.Owner // what its errors are raised on
	role       role
	active     bool
	persistent bool
	unusual    bool        // it is persistent, checked or followed
	operation  Operation   // for operationRole
	repeats    *repetition // for a persistent send or receive; it stays with a recycled request
	checked    *check.Operation
	follower   func(Moment)
	expects    typeMark       // of a receive into a Go slice
	notice     chan struct{}  // of Done
	transfer   engine.Request // for the other roles, kept here so that they cost one object
}

type role uint8

const (
	sendRole role = iota
	receiveRole
	nullReceiveRole
	operationRole
)

// An Operation is the work behind a request that is more than one send or receive.
// It advances by itself during the engine's progress.
type Operation interface {
	Done() bool
	// Result is called once it is done, perhaps several times.
	Result() (Status, error)
	// Needs says what it waits for.
	Needs() []engine.Need
}

// A Persistent operation does nothing until it is started, and can be started again once done.
type Persistent interface {
	Operation
	Start() error
}

// A Canceller is an operation that can be withdrawn.
type Canceller interface {
	Cancel() error
}

// A Releaser is an operation with something to give up when its request ends: on completion
// or, if it is Persistent, when it is freed.
type Releaser interface {
	Release() error
}

// A requestPool is the point-to-point state of a process.
type requestPool struct {
	spare []*Request
	sent  *Request

	noProc      Message
	buffers     map[mpierr.Owner]*SendBuffer // those attached; the process's has no owner
	partitioned uint64                       // sends made so far
}

// NewRequest returns the request for an operation, whose errors are raised on owner.
// It is active unless the operation is Persistent.
func (p *Process) NewRequest(owner mpierr.Owner, op Operation) *Request {
	r := p.newTransfer(owner, operationRole)
	_, r.persistent = op.(Persistent)
	r.operation, r.active = op, !r.persistent
	return r
}

func (p *Process) newTransfer(owner mpierr.Owner, role role) *Request {
	var r *Request
	if last := len(p.requests.spare) - 1; last >= 0 {
		r, p.requests.spare = p.requests.spare[last], p.requests.spare[:last]
	} else {
		r = p.newFreshRequest()
	}
	r.owner, r.role, r.active = owner, role, true
	return r
}

// Sent returns the one request that stands for every send that was complete when it started.
// It stays active and done for ever.
func (p *Process) Sent() *Request { return p.requests.sent }

// Active reports whether the request has been started and not yet completed by a wait or a test.
func (r *Request) Active() bool { return r.active }

// Persistent reports whether the request outlives its completion.
func (r *Request) Persistent() bool { return r.persistent }

func (r *Request) done() bool {
	if r.role == operationRole {
		return !r.active || r.operation.Done()
	}
	return r.transfer.Done()
}

func (r *Request) needs() []engine.Need {
	if r.role == operationRole {
		return r.operation.Needs()
	}
	return r.transfer.Needs()
}

// result returns the outcome of a request that is done.
func (r *Request) result() (status Status, err error) {
	status = EmptyStatus
	switch {
	case !r.active:
	case r.role == receiveRole:
		status, err = receiveStatus(&r.transfer), r.transfer.Err()
		if r.expects != 0 && !status.Cancelled && r.transfer.Failure() == nil {
			err = cmp.Or(r.expects.check(r.transfer.Envelope.Stamp, status), err)
		}
	case r.role == sendRole:
		status.Cancelled, err = r.transfer.Cancelled, r.transfer.Failure()
	case r.role == nullReceiveRole:
		status = nullStatus
	default:
		status, err = r.operation.Result()
	}
	if err != nil {
		err = mpierr.On(r.owner, err)
	}
	return status, err
}

// finish completes a request that is done.
func (r *Request) finish() (Status, error) {
	status, err := r.result()
	if err != nil && mpierr.ClassOf(err) == mpierr.ProcFailedPending {
		return status, err
	}
	if r.checked != nil && r.active {
		r.checked.Complete()
	}
	if r.follower != nil {
		r.tellCompletion()
	}
	if op, ok := r.operation.(Releaser); ok && r.active && !r.Persistent() {
		err = cmp.Or(mpierr.On(r.owner, op.Release()), err)
	}
	r.active = r == r.process.requests.sent
	return status, err
}

// Wait completes the request. An inactive one gives the empty status.
func (r *Request) Wait() (Status, error) {
	switch {
	case r.done():
	case r.role != operationRole:
		r.process.engine.Wait(&r.transfer)
	default:
		r.process.engine.Await(r.done, r.needs)
	}
	return r.finish()
}

// Recycle lets a later call reuse the memory of an inactive request, which must not be
// touched again. It is optional.
func (r *Request) Recycle() {
	if !r.active {
		if r.unusual {
			if r.checked != nil { // it is not reused, so that each has an operation of its own
				return
			}
			r.unusual = false
			if r.repeats != nil {
				*r.repeats = repetition{}
			}
		}
		r.operation, r.owner, r.persistent = nil, nil, false
		r.process.requests.spare = append(r.process.requests.spare, r)
	}
}

// TryFinishReceive completes and recycles the usual request, a receive that is done and has no error, and returns
// its status. For any other it does nothing, and ok is false.
func (r *Request) TryFinishReceive() (status Status, ok bool) {
	t := &r.transfer
	return Status{int(t.Envelope.Source), int(t.Envelope.Tag), t.Size, t.Cancelled}, r.TryRecycleReceive()
}

// TryRecycleReceive completes and recycles a receive that is done and has no error, for a caller that wants no status.
// For any other request it does nothing, and returns false.
func (r *Request) TryRecycleReceive() bool {
	if r.role != receiveRole || !r.active || r.unusual || !r.transfer.ReceivedAll() {
		return false
	}
	r.active = false
	r.process.requests.spare = append(r.process.requests.spare, r)
	return true
}

// Test completes the request if it is done.
func (r *Request) Test() (status Status, done bool, err error) {
	if !r.Ready() {
		return EmptyStatus, false, nil
	}
	status, err = r.finish()
	return status, mpierr.ClassOf(err) != mpierr.ProcFailedPending, err
}

// Ready makes progress if need be, and reports whether Wait would return at once.
func (r *Request) Ready() bool { return r.done() || r.process.poll(r.done, r.needs) }

// Peek returns what Wait will, for a request that is Ready, and leaves it active.
func (r *Request) Peek() (Status, error) {
	if r.checked != nil {
		r.checked.Done()
	}
	r.tell(Completed)
	return r.result()
}

// poll makes progress once, for a call that may not wait, and reports whether that was enough.
func (p *Process) poll(reached func() bool, needs func() []engine.Need) bool {
	moved := p.engine.Progress()
	if reached() {
		return true
	}
	if !moved && p.PollsInVain() {
		p.watch.LookAtPoll(needs())
	}
	return false
}

// PollsInVain follows a poll that found nothing, and reports whether the watch is to be told what it needs.
func (p *Process) PollsInVain() bool {
	p.engine.Idle()
	return p.watch.PollIsDue()
}

// Start starts an inactive persistent request.
func (r *Request) Start() (err error) {
	switch {
	case !r.persistent:
		return r.misuse("the request is not persistent")
	case r.active:
		return r.misuse("the request is still active; complete it before starting it again")
	}
	r.tell(Starting)
	if r.role == operationRole {
		if r.checked != nil {
			r.checked.Start()
		}
		err = r.operation.(Persistent).Start()
	} else {
		err = r.repeat()
	}
	r.active = err == nil
	if r.notice != nil {
		r.notice = nil
	}
	return mpierr.On(r.owner, err)
}

// Cancel tries to withdraw a send or a receive. It must still be completed, and its status
// then says whether it was. A send that has reached its receiver's queue is withdrawn by the
// receiver's progress, in a call or in the background.
func (r *Request) Cancel() error {
	switch op, ok := r.operation.(Canceller); {
	case !r.active:
		return r.misuse("the request is not active")
	case r.role != operationRole:
		r.process.engine.Cancel(&r.transfer)
	case ok:
		return mpierr.On(r.owner, op.Cancel())
	case r.mustComplete():
		return r.misuse("a collective or partitioned operation cannot be cancelled")
	}
	return nil
}

// mustComplete reports whether the standard forbids giving up the request while it is active.
func (r *Request) mustComplete() bool {
	_, onComm := r.owner.(*Comm)
	_, cancellable := r.operation.(Canceller)
	return r.role == operationRole && onComm && !cancellable
}

// Free gives up the request. An active send or receive goes on, with no way to tell when it is done.
func (r *Request) Free() error {
	// Programs free a collective that MPI_Request_get_status has shown to be done, which harms nothing.
	if r.active && r.mustComplete() && (r.Persistent() || !r.done()) {
		return r.misuse("an active collective or partitioned request cannot be freed; complete it first")
	}
	if r.checked != nil {
		r.checked.Free(r.role == receiveRole, r.mustComplete())
	}
	if r.follower != nil && (!r.active || r.done()) {
		r.dismissFollower()
	}
	if g, ok := r.operation.(*Generalized); ok {
		return g.Release()
	}
	if op, ok := r.operation.(Releaser); ok && !r.active && r.Persistent() {
		return mpierr.On(r.owner, op.Release())
	}
	return nil
}

func (r *Request) misuse(text string) error {
	return mpierr.On(r.owner, mpierr.Request.New("%s", text))
}
