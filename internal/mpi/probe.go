package mpi

import (
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// A Message has been matched by Mprobe and awaits its one receive.
type Message struct {
	process *Process
	comm    *Comm
	claimed *engine.Message // nil in the message from ProcNull
}

// Probe waits for a message that Recv would match, and describes it.
func (c *Comm) Probe(source, tag int) (Status, error) {
	_, status, _, err := c.probe(source, tag, true)
	return status, err
}

// Iprobe is Probe without the wait.
func (c *Comm) Iprobe(source, tag int) (status Status, found bool, err error) {
	_, status, found, err = c.probe(source, tag, false)
	return status, found, err
}

// Mprobe is Probe, and sets the message aside so that no other receive or probe can match it.
func (c *Comm) Mprobe(source, tag int) (*Message, Status, error) { return c.claim(source, tag, true) }

// Improbe is Mprobe without the wait; the message is nil if there is none.
func (c *Comm) Improbe(source, tag int) (*Message, Status, error) { return c.claim(source, tag, false) }

func (c *Comm) probe(source, tag int, wait bool) (m *engine.Message, status Status, found bool, err error) {
	if err := firstError(c.checkSource(source, tag), c.checkRevoked()); err != nil || source == ProcNull {
		return nil, nullStatus, err == nil, err
	}
	envelope := c.envelope(source, tag)
	m = c.engine.Probe(envelope)
	if m == nil && wait {
		m = c.engine.AwaitMessage(envelope, func() bool { return c.whyNone(source, envelope) != nil })
	} else if m == nil {
		moved := c.engine.Progress()
		if moved {
			m = c.engine.Probe(envelope)
		} else if c.process.PollsInVain() {
			c.process.watch.LookAtPoll(engine.ProbeNeeds(envelope))
		}
	}
	if m == nil {
		return nil, EmptyStatus, false, c.whyNone(source, envelope)
	}
	return m, Status{Source: int(m.Envelope.Source), Tag: int(m.Envelope.Tag), Bytes: m.Size}, true, nil
}

// whyNone returns the error of a probe that has found no message and is not to wait for one, or nil.
func (c *Comm) whyNone(source int, v engine.Envelope) error {
	err := c.engine.FailureFor(c.sender(source), v)
	if err == nil && source == AnySource {
		return c.unacknowledged()
	}
	return err
}

func (c *Comm) claim(source, tag int, wait bool) (*Message, Status, error) {
	m, status, found, err := c.probe(source, tag, wait)
	switch {
	case !found:
		return nil, status, err
	case m == nil:
		return c.process.NoProcMessage(), status, nil
	}
	c.engine.Claim(m)
	return &Message{c.process, c, m}, status, nil
}

// NoProcMessage returns the message that a matching probe of ProcNull finds.
func (p *Process) NoProcMessage() *Message {
	p.requests.noProc.process = p
	return &p.requests.noProc
}

// Recv receives the message.
func (m *Message) Recv(b datatype.Buffer) (Status, error) {
	r, err := m.Irecv(b)
	if err != nil {
		return nullStatus, err
	}
	defer r.Recycle()
	return r.Wait()
}

// Irecv starts a Recv.
func (m *Message) Irecv(b datatype.Buffer) (*Request, error) {
	err := b.Check()
	switch {
	case m.comm == nil && err != nil:
		return nil, err
	case m.comm == nil:
		return m.process.newTransfer(nil, nullReceiveRole), nil
	case err != nil:
		return nil, mpierr.On(m.comm, err)
	case m.claimed == nil:
		return nil, mpierr.Request.New("the message has already been received")
	}
	r, claimed := m.process.newTransfer(m.comm, receiveRole), m.claimed
	m.claimed = nil
	m.process.engine.ReceiveClaimed(&r.transfer, claimed, b)
	return r, nil
}
