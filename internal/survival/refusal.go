package survival

import (
	"mpigo/internal/coll"
	"mpigo/internal/contextid"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// ErrRevoked is the error of a call on a revoked communicator.
var ErrRevoked = mpierr.Revoked.New("the communicator has been revoked")

// A state is what has befallen a context. It may be older than its communicator, and outlasts it for the messages that come late.
type state struct {
	closed   error // all messages are refused with this
	passedOn bool  // this rank has had its part in spreading the revocation

	broken      bool  // collective calls are to fail,
	firstBroken int32 // from the one with this tag on,
	cause       error // once this rank knows of a death too
}

func (s *Service) stateOf(context uint64) *state {
	if s.states[context] == nil {
		s.states[context] = new(state)
	}
	return s.states[context]
}

func (s *Service) refusal(v engine.Envelope) error {
	context := contextid.OfComm(v.Context)
	if parent, tied := s.ties[context]; tied && s.Revoked(parent) {
		return ErrRevoked
	}
	switch state := s.states[context]; {
	case state == nil:
		return nil
	case state.closed == nil && contextid.IsCollective(v.Context) && coll.NotBefore(v.Tag, state.firstBroken):
		return state.cause
	default:
		return state.closed
	}
}

// Revoked reports whether this process has heard that a context is.
func (s *Service) Revoked(context uint64) bool {
	state := s.states[context]
	return state != nil && state.closed == ErrRevoked
}

// Revoke has all members refuse a communicator's messages. It waits for none of them.
func (s *Service) Revoke(context uint64) { s.learn(message{kind: revocation, context: context}) }

// BreakFrom has all members refuse a communicator's collectives, from the call with this tag on, since one has died.
func (s *Service) BreakFrom(context uint64, tag int32, cause error) {
	context = contextid.OfComm(context)
	s.stateOf(context).cause = cause
	s.learn(message{kind: breakage, context: context, number: int(tag)})
	s.engine.EndRefused()
}

// learn acts on a notice and passes it on, unless it says nothing new.
func (s *Service) learn(m message) {
	state := s.stateOf(m.context)
	switch tag := int32(m.number); {
	case state.closed == ErrRevoked:
		return
	case m.kind == revocation:
		state.closed = ErrRevoked
	case state.broken && coll.NotBefore(tag, state.firstBroken):
		return
	default:
		state.broken, state.firstBroken = true, tag
	}
	s.Adopt(m.context)
	s.engine.EndRefused()
}

// Adopt applies to a communicator what has been heard of its context, as it may have been before the communicator was made.
func (s *Service) Adopt(context uint64) {
	state := s.states[context]
	if state == nil {
		return
	}
	switch members, held := s.comms.Members(context); {
	case !held:
	case state.closed == ErrRevoked:
		state.passedOn = true
		s.startFlood(message{kind: revocation, context: context}, members)
		s.comms.NoteRevoked(context)
	case state.broken:
		state.cause = s.failure(members)
		s.startFlood(message{kind: breakage, context: context, number: int(state.firstBroken)}, members)
	}
}

// Tie has a context share the revocation of a communicator that it does some work for, until Untie.
func (s *Service) Tie(context, parent uint64) { s.ties[contextid.OfComm(context)] = parent }

// Untie ends a Tie.
func (s *Service) Untie(context uint64) { delete(s.ties, contextid.OfComm(context)) }

// FailOnAnyDeath has all messages of a communicator refused once a member has died. Each member sees to that itself.
func (s *Service) FailOnAnyDeath(context uint64) {
	s.failOnDeath[context] = true
	if s.engine.Losses() != nil {
		s.refuseAfterLoss()
	}
}

func (s *Service) refuseAfterLoss() {
	failureOf := func(context uint64) error {
		members, _ := s.comms.Members(context)
		return s.failure(members)
	}
	for context := range s.failOnDeath {
		if err := failureOf(context); err != nil && !s.Revoked(context) {
			s.stateOf(context).closed = err
		}
	}
	for context, state := range s.states {
		if state.broken && state.cause == nil {
			state.cause = failureOf(context)
		}
	}
	s.engine.EndRefused()
}
