package mpi

import (
	"mpigo/runtime/datatype"
	"mpigo/runtime/engine"
)

// SendInit returns an inactive request that does a SendIn each time it is started.
func (c *Comm) SendInit(mode SendMode, b datatype.Buffer, dest, tag int) (*Request, error) {
	if err := c.checkSend(b, dest, tag); err != nil {
		return nil, err
	}
	return c.process.NewRequest(c, &repeatedSend{repeated{comm: c, buffer: b, rank: dest, tag: tag}, mode}), nil
}

// RecvInit returns an inactive request that does a Recv each time it is started.
func (c *Comm) RecvInit(b datatype.Buffer, source, tag int) (*Request, error) {
	if err := c.checkReceive(b, source, tag); err != nil {
		return nil, err
	}
	return c.process.NewRequest(c, &repeatedReceive{repeated{comm: c, buffer: b, rank: source, tag: tag}}), nil
}

type repeated struct {
	transfer  engine.Request
	comm      *Comm
	buffer    datatype.Buffer
	rank, tag int
}

func (r *repeated) Done() bool           { return r.transfer.Done() }
func (r *repeated) Needs() []engine.Need { return r.transfer.Needs() }

func (r *repeated) Cancel() error {
	r.comm.engine.Cancel(&r.transfer)
	return nil
}

type repeatedSend struct {
	repeated
	mode SendMode
}

func (s *repeatedSend) Start() error {
	return s.comm.startSend(&s.transfer, s.mode, s.buffer, s.rank, s.tag)
}

func (s *repeatedSend) Result() (Status, error) {
	return Status{Source: AnySource, Tag: AnyTag, Cancelled: s.transfer.Cancelled}, s.transfer.Failure()
}

type repeatedReceive struct{ repeated }

func (r *repeatedReceive) Start() error {
	if r.rank != ProcNull {
		r.comm.engine.Receive(&r.transfer, r.comm.sender(r.rank), r.comm.envelope(r.rank, r.tag), r.buffer)
	}
	return nil
}

func (r *repeatedReceive) Result() (Status, error) {
	if r.rank == ProcNull {
		return nullStatus, nil
	}
	return receiveStatus(&r.transfer), r.transfer.Err()
}
