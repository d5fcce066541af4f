package coll

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// A rank whose arguments are refused, or whose buffer faults, cannot know who waits for it. So the call
// counts as made, and every other rank is told. Those that then have to wait in it fail too.

// ParseProcedure returns the kind and mode of a C procedure, such as "MPI_Ibcast_c", if it is a collective.
func ParseProcedure(procedure string) (k Kind, m Mode, ok bool) {
	for k := Barrier; k < kinds; k++ {
		for m := Blocking; m <= Persistent; m++ {
			if k.Procedure(m) == strings.TrimSuffix(procedure, "_c") {
				return k, m, true
			}
		}
	}
	return 0, 0, false
}

// Refuse takes the place of a call that has bad arguments, and returns their error.
func (t *Team) Refuse(k Kind, m Mode, err error) error {
	s := stamp(k) | stamp(m)<<modeShift
	t.noteFailure()
	if t.Inspector != nil && !(k.rooted() && errors.Is(err, errSameBuffer)) {
		t.Inspector.Refused()
	}
	switch {
	case t.errorsEndJob():
	case k.rooted() && errors.Is(err, errSameBuffer): // as under MPICH, the root may try again on its own
	case m == Persistent:
		t.persistents++
		t.tellAll(t.persistentTag(), s, err)
	default:
		t.number(s | failed)
		t.tellAll(t.callTag(), s, err)
		if t.wantsBoard(k) {
			t.skipBoard(s, err)
		}
	}
	return err
}

// skipBoard keeps this rank in step with those that make the call on the board, or try to open one in it.
func (t *Team) skipBoard(s stamp, err error) {
	switch {
	case t.board != nil:
		t.board.start(new(Call), s, err)
	case s.mode() == Blocking:
		t.noBoard = t.countBoardless(s.kind())
	}
}

// Abandon ends the blocking call, if there is one, that a panic has left on the board.
func (t *Team) Abandon(err error) {
	if b := t.board; b != nil && b.busy && len(b.tasks) == 0 && !t.errorsEndJob() {
		t.tellAll(t.callTag(), b.stamp, err)
		b.err = err
		b.end()
	}
}

// errorsEndJob is true when nobody need be told. The others' errors would only hide the cause.
func (t *Team) errorsEndJob() bool { return t.ErrorsEndJob != nil && t.ErrorsEndJob() }

func (t *Team) tellAll(tag int32, s stamp, cause error) {
	text := fmt.Sprintf("rank %d gave up %s: %v", t.rank, s.procedure(), cause)
	for rank := range t.size {
		if rank != t.rank {
			t.tell(t.local.Peer(rank), tag, text)
		}
	}
	for rank := 0; t.remote != nil && rank < t.peers; rank++ {
		t.tell(t.remote.Peer(rank), tag, "remote "+text)
	}
}

// tell sends a peer the reason why this rank takes no more part in a call.
func (t *Team) tell(peer *engine.Peer, tag int32, text string) {
	v := engine.Envelope{Context: t.context, Source: int32(t.rank), Tag: tag | noticeTag}
	t.Engine.Send(new(engine.Request), peer, v, datatype.OfBytes([]byte(text)), false)
}

// lostMember returns the error of a member that the engine has lost, or nil.
func (t *Team) lostMember() error {
	if t.Engine.Lost(engine.AnyPeer) == nil {
		return nil
	}
	for _, members := range []Members{t.local, t.remote} {
		for rank := 0; members != nil && rank < members.Size(); rank++ {
			if err := members.Peer(rank).Lost(); err != nil {
				return err
			}
		}
	}
	return nil
}

// A discardingReceive is a receive for a message of a call that has failed here, so that its sender does not wait.
type discardingReceive struct {
	request engine.Request
	peer    *engine.Peer
}

func (t *Team) discardMessage(peer *engine.Peer, v engine.Envelope) {
	s := &discardingReceive{peer: peer}
	t.Engine.Receive(&s.request, peer.ID, v, nothing)
	if len(t.discarding) == cap(t.discarding) {
		t.discarding = slices.DeleteFunc(t.discarding, func(old *discardingReceive) bool { return old.request.Done() })
	}
	t.discarding = append(t.discarding, s)
}

// stopDiscarding withdraws those whose messages have not come. A sender that is merely late is told.
func (t *Team) stopDiscarding() {
	for _, s := range t.discarding {
		if s.request.Done() {
			continue
		}
		t.Engine.Cancel(&s.request)
		t.tell(s.peer, s.request.Envelope.Tag, fmt.Sprintf("rank %d gave up the call, and has freed the communicator", t.rank))
	}
	t.discarding = nil
}
