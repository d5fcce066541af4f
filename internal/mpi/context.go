package mpi

import (
	"cmp"
	"context"
	"slices"

	"mpigo/internal/engine"
)

// await makes progress until reached returns true, or the context ends. A wait that can end so is never taken for a deadlock.
func (p *Process) await(ctx context.Context, reached func() bool, needs func() []engine.Need) error {
	if ctx.Done() == nil {
		p.engine.Await(reached, needs)
		return nil
	}
	stop := context.AfterFunc(ctx, func() {
		defer p.BeginCall().End()
		p.engine.WakeWaiters()
	})
	defer stop()
	p.engine.Progress()
	p.engine.Await(func() bool { return reached() || ctx.Err() != nil }, optional(needs))
	if reached() {
		return nil
	}
	return context.Cause(ctx)
}

func optional(needs func() []engine.Need) func() []engine.Need {
	return func() []engine.Need {
		all := slices.Clone(needs())
		for i := range all {
			all[i].Optional = true
		}
		return all
	}
}

// WaitContext is Wait until the context ends. Then it returns the context's error, and the request goes on.
func (r *Request) WaitContext(ctx context.Context) (Status, error) {
	if err := r.process.await(ctx, r.done, r.needs); err != nil {
		return EmptyStatus, err
	}
	return r.Wait()
}

// Done returns a channel that is closed when Wait would return at once, for a select.
func (r *Request) Done() <-chan struct{} {
	if r.notice != nil {
		return r.notice
	}
	notice, p := make(chan struct{}), r.process
	if r.done() {
		close(notice)
		return notice
	}
	r.notice = notice
	go func() {
		defer p.BeginCall().End()
		p.engine.Await(func() bool { return r.notice != notice || r.done() || !p.Live() }, optional(r.needs))
		close(notice)
	}()
	return notice
}

// WaitAllContext is WaitAll until the context ends. Then it returns the context's error, and all requests go on.
func WaitAllContext(ctx context.Context, requests ...*Request) (statuses []Status, err error) {
	if p, pending := ProcessOf(requests...), requests; p != nil {
		reached := func() bool {
			pending = skipDone(pending)
			return pending == nil
		}
		if err := p.await(ctx, reached, func() []engine.Need { return needsOf(pending) }); err != nil {
			return nil, err
		}
	}
	return WaitAll(requests...)
}

// WaitAnyContext is WaitAny until the context ends.
func WaitAnyContext(ctx context.Context, requests []*Request) (index int, status Status, err error) {
	if p := ProcessOf(requests...); p != nil && slices.ContainsFunc(requests, func(r *Request) bool { return r != nil && r.active }) {
		err := p.await(ctx, func() bool { return firstDone(requests) != NoneDone }, func() []engine.Need { return needsOf(requests) })
		if err != nil {
			return Undefined, EmptyStatus, err
		}
	}
	return WaitAny(requests)
}

// RecvContext is Recv until the context ends. Then it returns the context's error, and no message has been taken.
// A message that has begun to arrive is received to its end.
func RecvContext[T any](ctx context.Context, c *Comm, values []T, source, tag int) (Status, error) {
	r, err := Irecv(c, values, source, tag)
	if err != nil {
		return EmptyStatus, err
	}
	ended := c.process.await(ctx, r.done, r.needs)
	if ended != nil {
		r.Cancel()
	}
	status, err := r.Wait()
	if status.Cancelled {
		return EmptyStatus, ended
	}
	return status, err
}

// ProbeContext is Probe until the context ends. Then it returns the context's error.
func (c *Comm) ProbeContext(ctx context.Context, source, tag int) (status Status, err error) {
	arrived := func() (found bool) {
		status, found, err = c.Iprobe(source, tag)
		return found || err != nil
	}
	ended := c.process.await(ctx, arrived, func() []engine.Need { return engine.ProbeNeeds(c.envelope(source, tag)) })
	return status, cmp.Or(ended, err)
}
