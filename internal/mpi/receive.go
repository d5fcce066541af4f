package mpi

import (
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// Recv returns when a matching message is in the buffer.
func (c *Comm) Recv(b datatype.Buffer, source, tag int) (Status, error) {
	if !c.usual(b, source, tag) {
		if err := firstError(c.checkReceive(b, source, tag), c.checkRevoked()); err != nil || source == ProcNull {
			return nullStatus, err
		}
		if c.receivesAny(source) {
			return c.recvAny(b, tag)
		}
	}
	r := c.engine.NewRequest()
	c.engine.Receive(r, c.sender(source), c.envelope(source, tag), b)
	c.engine.Wait(r)
	status, err := receiveStatus(r), r.Err()
	c.engine.Recycle(r)
	return status, err
}

// Irecv starts a Recv.
func (c *Comm) Irecv(b datatype.Buffer, source, tag int) (*Request, error) {
	if !c.usual(b, source, tag) {
		if err := c.checkReceive(b, source, tag); err != nil {
			return nil, err
		}
		if source == ProcNull {
			return c.process.newTransfer(c, nullReceiveRole), nil
		}
		if c.revoked {
			c.engine.EndRefused() // so that no message that has come since is matched
		}
		if c.receivesAny(source) {
			r := &anyReceive{comm: c, buffer: b, tag: tag}
			r.post()
			return c.process.NewRequest(c, r), nil
		}
	}
	r := c.process.newTransfer(c, receiveRole)
	c.engine.Receive(&r.transfer, c.sender(source), c.envelope(source, tag), b)
	return r, nil
}

// sender returns the peer number for a valid source.
func (c *Comm) sender(source int) int {
	if uint(source) >= uint(len(c.remote.peers)) {
		return engine.AnyPeer
	}
	return int(c.remote.peers[source])
}

func (c *Comm) checkReceive(b datatype.Buffer, source, tag int) error {
	if err := c.checkSource(source, tag); err != nil {
		return err
	}
	if c.process.checker != nil && source == AnySource {
		c.process.checker.ReceivesFromAny(c.context, tag)
	}
	return checkMessage(b)
}

func (c *Comm) checkSource(source, tag int) error {
	if uint(source) >= uint(len(c.remote.peers)) && source != AnySource && source != ProcNull {
		return c.badRank("source", source)
	}
	if uint(tag) > MaxTag && tag != AnyTag {
		return badTag(tag)
	}
	return nil
}
