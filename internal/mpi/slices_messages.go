package mpi

import (
	"cmp"
	"slices"

	"mpigo/internal/mpierr"
)

// Send sends values, and returns when the slice may be changed again.
func Send[T any](c *Comm, values []T, dest, tag int) error {
	r, err := Isend(c, values, dest, tag)
	if err == nil {
		_, err = r.Wait()
		r.Recycle()
	}
	return err
}

// Isend starts a Send. Leave the slice alone until the request is complete.
func Isend[T any](c *Comm, values []T, dest, tag int) (*Request, error) {
	b, err := BufferOf(values)
	if err != nil {
		return nil, err
	}
	if c.process.Checker() != nil || !c.usual(b, dest, tag) { // a checker compares the types itself
		return c.Isend(b, dest, tag)
	}
	peer, envelope := c.peer(dest), c.envelope(c.local.rank, tag)
	envelope.Stamp = uint64(markOf[T](b.Type))
	if c.engine.TrySend(peer, envelope, b) {
		return c.process.Sent(), nil
	}
	r := c.process.newTransfer(c, sendRole)
	c.sendSlowly(&r.transfer, peer, envelope, b, false)
	return r, nil
}

// Recv receives a message of up to len(values) values. Count says how many came.
// A message of other numbers from a Go rank is an error, unless one side is bytes.
func Recv[T any](c *Comm, values []T, source, tag int) (Status, error) {
	r, err := Irecv(c, values, source, tag)
	if err != nil {
		return EmptyStatus, err
	}
	status, err := r.Wait()
	r.expects = 0
	r.Recycle()
	return status, err
}

// Irecv starts a Recv. Leave the slice alone until the request is complete.
func Irecv[T any](c *Comm, values []T, source, tag int) (*Request, error) {
	b, err := BufferOf(values)
	if err != nil {
		return nil, err
	}
	r, err := c.Irecv(b, source, tag)
	if err == nil && c.process.Checker() == nil {
		r.expects = markOf[T](b.Type)
	}
	return r, err
}

// RecvNew receives a message of any length into a new slice.
// A message that is no whole number of values is an error, and is left to be received otherwise.
func RecvNew[T any](c *Comm, source, tag int) ([]T, Status, error) {
	t, err := TypeOf[T]()
	if err != nil {
		return nil, EmptyStatus, err
	}
	// The gate is held from the probe's end to the receive's start, so no other goroutine takes the message.
	status, err := c.Probe(source, tag)
	if err != nil {
		return nil, status, err
	}
	count := status.Count(t)
	if count == Undefined {
		return nil, status, mpierr.Type.New("the message from rank %d (tag %d) has %d bytes, which is no whole number of %d-byte values",
			status.Source, status.Tag, status.Bytes, t.Size())
	}
	values := make([]T, count)
	status, err = Recv(c, values, status.Source, status.Tag)
	return values, status, err
}

// Sendrecv sends one message and receives another, without either waiting for the other.
// Send and recv may be the same slice.
func Sendrecv[T any](c *Comm, send []T, dest, sendTag int, recv []T, source, recvTag int) (Status, error) {
	if overlap(send, recv) {
		send = slices.Clone(send)
	}
	if err := c.checkSource(source, recvTag); err != nil {
		return EmptyStatus, err
	}
	sending, err := Isend(c, send, dest, sendTag)
	if err != nil {
		return EmptyStatus, err
	}
	status, err := Recv(c, recv, source, recvTag)
	_, sendErr := sending.Wait()
	sending.Recycle()
	return status, cmp.Or(err, sendErr)
}

// WaitAll completes every request, even after one has failed, and returns their statuses and the
// first error. A nil request has the empty status.
func WaitAll(requests ...*Request) (statuses []Status, err error) {
	statuses = make([]Status, len(requests))
	for i, r := range requests {
		statuses[i] = EmptyStatus
		if r != nil {
			var failure error
			statuses[i], failure = r.Wait()
			err = cmp.Or(err, failure)
		}
	}
	return statuses, err
}

// WaitAny completes one of the requests and, unless it is persistent, sets its place to nil.
// The index is Undefined once all are nil or inactive.
func WaitAny(requests []*Request) (index int, status Status, err error) {
	index = Undefined
	if some := slices.IndexFunc(requests, func(r *Request) bool { return r != nil }); some >= 0 {
		index = requests[some].process.AwaitAny(requests)
	}
	if index == Undefined {
		return index, EmptyStatus, nil
	}
	r := requests[index]
	if !r.Persistent() {
		requests[index] = nil
	}
	status, err = r.Wait()
	return index, status, err
}
