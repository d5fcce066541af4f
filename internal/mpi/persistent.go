package mpi

import "mpigo/internal/datatype"

// A repetition is what a persistent send or receive does each time it is started.
type repetition struct {
	comm      *Comm
	buffer    datatype.Buffer
	rank, tag int
	mode      SendMode
}

// SendInit returns an inactive request that does a SendIn each time it is started.
func (c *Comm) SendInit(mode SendMode, b datatype.Buffer, dest, tag int) (*Request, error) {
	if err := c.checkSend(b, dest, tag); err != nil {
		return nil, err
	}
	return c.newRepeated(sendRole, b, dest, tag, mode), nil
}

// RecvInit returns an inactive request that does a Recv each time it is started.
func (c *Comm) RecvInit(b datatype.Buffer, source, tag int) (*Request, error) {
	if err := c.checkReceive(b, source, tag); err != nil {
		return nil, err
	}
	if source == ProcNull {
		return c.newRepeated(nullReceiveRole, b, source, tag, Standard), nil
	}
	if c.receivesAny(source) {
		return c.process.NewRequest(c, &persistentAnyReceive{anyReceive{comm: c, buffer: b, tag: tag}}), nil
	}
	return c.newRepeated(receiveRole, b, source, tag, Standard), nil
}

func (c *Comm) newRepeated(role role, b datatype.Buffer, rank, tag int, mode SendMode) *Request {
	r := c.process.newTransfer(c, role)
	r.active, r.persistent, r.unusual = false, true, true
	if r.repeats == nil {
		r.repeats = new(repetition)
	}
	x := r.repeats
	x.comm, x.buffer, x.rank, x.tag, x.mode = c, b, rank, tag, mode
	return r
}

func (r *Request) repeat() error {
	x, c := r.repeats, r.repeats.comm
	switch r.role {
	case sendRole:
		return c.startSend(&r.transfer, x.mode, x.buffer, x.rank, x.tag)
	case receiveRole:
		c.engine.Receive(&r.transfer, c.sender(x.rank), c.envelope(x.rank, x.tag), x.buffer)
	}
	return nil
}
