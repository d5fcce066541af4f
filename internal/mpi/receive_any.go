package mpi

import (
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// An anyReceive is a receive from AnySource in a job that survives deaths. While it is unmatched and a possible sender's death
// is not acknowledged, it counts as done with an error of class ProcFailedPending, after which its request stays active.
type anyReceive struct {
	comm     *Comm
	buffer   datatype.Buffer
	tag      int
	transfer engine.Request
}

func (c *Comm) receivesAny(source int) bool { return source == AnySource && c.engine.Survives() }

func (r *anyReceive) post() {
	r.comm.engine.Receive(&r.transfer, engine.AnyPeer, r.comm.envelope(AnySource, r.tag), r.buffer)
}

func (r *anyReceive) Done() bool           { return r.transfer.Done() || r.comm.stalls(&r.transfer) != nil }
func (r *anyReceive) Needs() []engine.Need { return r.transfer.Needs() }

func (r *anyReceive) Result() (Status, error) {
	if !r.transfer.Done() {
		return EmptyStatus, r.comm.stalls(&r.transfer)
	}
	return receiveStatus(&r.transfer), r.transfer.Err()
}

func (r *anyReceive) Cancel() error {
	r.comm.engine.Cancel(&r.transfer)
	return nil
}

// stalls returns the error of a receive from AnySource that has not matched and may never, or nil.
func (c *Comm) stalls(receive *engine.Request) error {
	if receive.Done() || receive.Peer != nil || receive.Envelope.Source != AnySource {
		return nil
	}
	if err := c.unacknowledged(); err != nil {
		return mpierr.ProcFailedPending.New("%v, and might have been the sender; acknowledge that with MPIX_Comm_ack_failed, and wait again", err)
	}
	return nil
}

// recvAny is the blocking form, which has no request to stay active.
func (c *Comm) recvAny(b datatype.Buffer, tag int) (Status, error) {
	r := &anyReceive{comm: c, buffer: b, tag: tag}
	r.post()
	c.engine.Await(r.Done, r.Needs)
	if !r.transfer.Done() {
		r.Cancel()
		return EmptyStatus, c.unacknowledged()
	}
	return r.Result()
}

type persistentAnyReceive struct{ anyReceive }

func (r *persistentAnyReceive) Start() error {
	r.post()
	return nil
}
