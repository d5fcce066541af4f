package mpi

import (
	"mpigo/runtime/engine"
	"mpigo/runtime/mpierr"
)

// A Request is an operation that goes on after the call that started it.
type Request struct {
	process   *Process
	owner     mpierr.Owner // what its errors are raised on
	role      role
	active    bool
	operation Operation      // for operationRole
	transfer  engine.Request // for the other roles, kept here so that they cost one object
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

// A Releaser is an operation with something to give up when its request is freed.
type Releaser interface {
	Release() error
}

type requestPool struct {
	spare []*Request
	sent  *Request
}

// NewRequest returns the request for an operation, whose errors are raised on owner.
// It is active unless the operation is Persistent.
func (p *Process) NewRequest(owner mpierr.Owner, op Operation) *Request {
	r := p.newTransfer(owner, operationRole)
	_, persistent := op.(Persistent)
	r.operation, r.active = op, !persistent
	return r
}

func (p *Process) newTransfer(owner mpierr.Owner, role role) *Request {
	var r *Request
	if last := len(p.requests.spare) - 1; last >= 0 {
		r, p.requests.spare = p.requests.spare[last], p.requests.spare[:last]
	} else {
		r = &Request{process: p}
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
func (r *Request) Persistent() bool {
	_, ok := r.operation.(Persistent)
	return ok
}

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
	switch status = EmptyStatus; {
	case !r.active:
	case r.role == receiveRole:
		status, err = receiveStatus(&r.transfer), r.transfer.Truncation()
	case r.role == sendRole:
		status.Cancelled = r.transfer.Cancelled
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
	r.active = r == r.process.requests.sent
	return status, err
}

// Wait completes the request. An inactive one gives the empty status.
func (r *Request) Wait() (Status, error) {
	if r.role != operationRole {
		r.process.engine.Wait(&r.transfer)
	} else if !r.done() {
		r.process.engine.Await(r.done, r.needs)
	}
	return r.finish()
}

// Recycle lets a later call reuse the memory of an inactive request, which must not be
// touched again. It is optional.
func (r *Request) Recycle() {
	if !r.active {
		r.operation, r.owner = nil, nil
		r.process.requests.spare = append(r.process.requests.spare, r)
	}
}

// AwaitAll returns when a Wait on any of the requests would return at once. Nil ones are skipped.
func (p *Process) AwaitAll(requests []*Request) {
	allDone := func() bool {
		for len(requests) > 0 && (requests[0] == nil || requests[0].done()) {
			requests = requests[1:]
		}
		return len(requests) == 0
	}
	if !allDone() {
		p.engine.Await(allDone, func() []engine.Need { return requests[0].needs() })
	}
}
