package mpi

import (
	"math"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// Special ranks and tags.
const (
	AnySource = engine.AnySource
	AnyTag    = engine.AnyTag
	ProcNull  = -3
	Root      = -4
	MaxTag    = math.MaxInt32
)

// A SendMode says when a send is complete. A ready-mode send is a standard one.
type SendMode uint8

// The send modes.
const (
	Standard    SendMode = iota // when the buffer may be reused
	Synchronous                 // when, also, a receive has matched
	Buffered                    // at once, as far as the attached SendBuffer allows
)

// Send returns when the buffer may be reused.
func (c *Comm) Send(b datatype.Buffer, dest, tag int) error {
	if c.usual(b, dest, tag) && c.engine.TrySend(c.peer(dest), c.envelope(c.local.rank, tag), b) {
		return nil
	}
	return c.SendIn(Standard, b, dest, tag)
}

// Isend starts a Send.
func (c *Comm) Isend(b datatype.Buffer, dest, tag int) (*Request, error) {
	if c.usual(b, dest, tag) && c.engine.TrySend(c.peer(dest), c.envelope(c.local.rank, tag), b) {
		return c.process.Sent(), nil
	}
	return c.IsendIn(Standard, b, dest, tag)
}

// usual reports, in line, that a call's arguments are valid and none is special.
func (c *Comm) usual(b datatype.Buffer, rank, tag int) bool {
	return uint(rank) < uint(c.usualRanks) && uint(tag) <= MaxTag && b.ObviouslyValid() && b.Base != InPlace
}

// SendIn is Send in a given mode.
func (c *Comm) SendIn(mode SendMode, b datatype.Buffer, dest, tag int) error {
	if dest == ProcNull {
		return firstError(c.checkSend(b, dest, tag), c.checkRevoked())
	}
	r, err := c.IsendIn(mode, b, dest, tag)
	if err == nil {
		_, err = r.Wait()
		r.Recycle()
	}
	return err
}

// IsendIn starts a SendIn.
func (c *Comm) IsendIn(mode SendMode, b datatype.Buffer, dest, tag int) (*Request, error) {
	if err := c.checkSend(b, dest, tag); err != nil {
		return nil, err
	}
	r := c.process.newTransfer(c, sendRole)
	if err := c.startSend(&r.transfer, mode, b, dest, tag); err != nil {
		r.Free()
		return nil, err
	}
	return r, nil
}

func (c *Comm) trySend(b datatype.Buffer, dest, tag int) bool {
	return dest == ProcNull || c.engine.TrySend(c.peer(dest), c.envelope(c.local.rank, tag), b)
}

// startSend starts a send whose arguments are checked. It may leave t as it is: done.
func (c *Comm) startSend(t *engine.Request, mode SendMode, b datatype.Buffer, dest, tag int) error {
	t.Reset()
	switch {
	case dest == ProcNull:
		return nil
	case c.revoked: // the engine ends it
	case mode == Standard && c.trySend(b, dest, tag):
		return nil
	case mode == Buffered:
		return c.bufferInUse().send(c, b, dest, tag)
	}
	c.sendSlowly(t, c.peer(dest), c.envelope(c.local.rank, tag), b, mode == Synchronous)
	return nil
}

func (c *Comm) sendSlowly(t *engine.Request, peer *engine.Peer, v engine.Envelope, b datatype.Buffer, synchronous bool) {
	if peer.ShortOfCredit(b.Size()) {
		c.engine.Progress() // a rank that only sends has not yet read what it is owed
	}
	c.engine.Send(t, peer, v, b, synchronous)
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
	return checkMessage(b)
}

func checkMessage(b datatype.Buffer) error {
	if b.Base == InPlace {
		return errInPlace
	}
	return b.Check()
}

var errInPlace = mpierr.Buffer.New("MPI_IN_PLACE is for collectives only")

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
