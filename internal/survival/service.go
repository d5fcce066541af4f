// Package survival is what the members of a communicator do about deaths and revocations: they spread
// notices, and they agree. It relies on the launcher: a rank that is called dead is so, and every survivor hears of it.
//
// All of it runs in handlers of active messages, inside the gate, so a rank serves the others whatever it waits for itself.
package survival

import (
	"slices"

	"mpigo/internal/engine"
)

// Members are the processes of a communicator, in an order that they share.
type Members struct {
	Peers []int32
	Self  int
}

// Comms are a process's communicators, by their contexts.
type Comms interface {
	// Members returns false for one that is yet to be made, or has been freed.
	Members(context uint64) (Members, bool)
	// NoteRevoked is told of a revocation, if there is such a communicator.
	NoteRevoked(context uint64)
}

// A Service is one process's part.
type Service struct {
	engine *engine.Engine
	comms  Comms

	states      map[uint64]*state // of the contexts that are not whole
	ties        map[uint64]uint64 // see Tie
	failOnDeath map[uint64]bool   // see FailOnAnyDeath
	recent      []*flood          // oldest first
	leaving     bool

	seriesByContext map[uint64]*series
	arriving        map[*engine.Peer][]byte // the pieces of a long message
}

// Start returns the service of an engine, which answers from now on.
func Start(e *engine.Engine, comms Comms) *Service {
	s := &Service{engine: e, comms: comms, states: map[uint64]*state{}, ties: map[uint64]uint64{}, failOnDeath: map[uint64]bool{},
		seriesByContext: map[uint64]*series{}, arriving: map[*engine.Peer][]byte{}}
	e.Refusal = s.refusal
	e.Handle(engine.SurvivalChannel, s.receivePiece)
	e.OnLoss(s.onLoss)
	return s
}

// Troubled reports whether this process has heard of any death or revocation.
func (s *Service) Troubled() bool { return len(s.states) > 0 || s.engine.Losses() != nil }

// Release says that a communicator has been freed.
func (s *Service) Release(context uint64) {
	if f := s.seriesByContext[context]; f != nil {
		f.release()
	}
	delete(s.failOnDeath, context)
	if s.states[context] != nil {
		s.engine.EndRefused() // which drops what has arrived since
	}
}

func (s *Service) onLoss(lost *engine.Peer) {
	delete(s.arriving, lost)
	s.refuseAfterLoss()
	for _, f := range s.recent {
		f.spread()
	}
	for _, f := range s.seriesByContext {
		f.advanceAll()
	}
}

func (s *Service) dead(peer int32) bool { return s.engine.Lost(int(peer)) != nil }

// failure returns the error of a member that has died, or nil.
func (s *Service) failure(m Members) error {
	if i := slices.IndexFunc(m.Peers, s.dead); i >= 0 {
		return s.engine.Lost(int(m.Peers[i]))
	}
	return nil
}
