package mpi

import (
	"math"

	"mpigo/runtime/datatype"
	"mpigo/runtime/engine"
	"mpigo/runtime/mpierr"
)

// Special ranks and tags.
const (
	AnySource = engine.AnySource
	AnyTag    = engine.AnyTag
	ProcNull  = -3
	Root      = -4
	MaxTag    = math.MaxInt32
)

// Send returns when the buffer may be reused.
func (c *Comm) Send(b datatype.Buffer, dest, tag int) error {
	if err := c.checkSend(b, dest, tag); err != nil || dest == ProcNull {
		return err
	}
	peer, envelope := c.peer(dest), c.envelope(c.local.rank, tag)
	if !c.engine.TrySend(peer, envelope, b) {
		r := c.engine.NewRequest()
		c.engine.Send(r, peer, envelope, b, false)
		c.engine.Wait(r)
		c.engine.Recycle(r)
	}
	return nil
}

// Isend starts a Send.
func (c *Comm) Isend(b datatype.Buffer, dest, tag int) (*Request, error) {
	if err := c.checkSend(b, dest, tag); err != nil {
		return nil, err
	}
	if dest == ProcNull {
		return c.process.Sent(), nil
	}
	peer, envelope := c.peer(dest), c.envelope(c.local.rank, tag)
	if c.engine.TrySend(peer, envelope, b) {
		return c.process.Sent(), nil
	}
	r := c.process.newTransfer(c, sendRole)
	c.engine.Send(&r.transfer, peer, envelope, b, false)
	return r, nil
}

func (c *Comm) peer(rank int) *engine.Peer { return c.engine.Peer(int(c.remote.peers[rank])) }

func (c *Comm) envelope(source, tag int) engine.Envelope {
	return engine.Envelope{Context: c.context, Source: int32(source), Tag: int32(tag)}
}

func (c *Comm) checkSend(b datatype.Buffer, dest, tag int) error {
	if uint(dest) >= uint(len(c.remote.peers)) && dest != ProcNull {
		return c.badRank("destination", dest)
	}
	if uint(tag) > MaxTag {
		return badTag(tag)
	}
	return b.Check()
}

func (c *Comm) badRank(role string, rank int) error {
	if rank == AnySource {
		return mpierr.Rank.New("the %s cannot be MPI_ANY_SOURCE", role)
	}
	return mpierr.Rank.New("%s %d is not among the communicator's ranks, 0 to %d", role, rank, c.remote.Size()-1)
}

func badTag(tag int) error {
	if tag == AnyTag {
		return mpierr.Tag.New("a send cannot have the tag MPI_ANY_TAG")
	}
	return mpierr.Tag.New("tag %d is outside 0 to %d", tag, MaxTag)
}
