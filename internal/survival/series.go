package survival

import (
	"maps"
	"slices"
	"time"

	"mpigo/internal/engine"
)

// A series is the agreements of one communicator, which its members start in the same order.
//
// A decision is kept until a later one shows that all have it. After the last comes a closing agreement, which a member joins
// when it has freed the communicator. That decides nothing, so a rank that has dropped the series can still answer for it.
type series struct {
	service *Service
	context uint64
	members Members // known once this rank has started an agreement
	tree    tree

	agreements map[int]*Agreement // by number
	started    int
	undecided  int // the first that is
	forgotten  int // so many have been
	released   bool
}

const closing = -1 // in place of a number

func (s *Service) seriesOf(context uint64) *series {
	if s.seriesByContext[context] == nil {
		s.seriesByContext[context] = &series{service: s, context: context, agreements: map[int]*Agreement{}}
	}
	return s.seriesByContext[context]
}

// Agree starts the next agreement of a communicator.
func (s *Service) Agree(context uint64, members Members, v Vote) *Agreement {
	f := s.seriesOf(context)
	f.members = members
	f.tree = tree{len(members.Peers), func(member int) bool { return s.dead(members.Peers[member]) }}
	a := f.agreement(f.started)
	f.started++
	v.settled = f.undecided
	a.start(v)
	return a
}

func (f *series) agreement(number int) *Agreement {
	if f.agreements[number] == nil {
		f.agreements[number] = &Agreement{series: f, number: number, heard: map[int32]bool{}, asked: map[int32]bool{}, parent: none}
	}
	return f.agreements[number]
}

func (s *Service) onAgreementMessage(from *engine.Peer, m message) {
	switch f := s.seriesByContext[m.context]; {
	case m.kind == decision && (f == nil || f.agreements[m.number] == nil):
	case m.number == closing && (f == nil || f.started == 0): // every member has voted before any closes, so this one has closed
		s.send(from, message{kind: decision, context: m.context, number: closing})
	case m.number == closing || f == nil || m.number >= f.forgotten:
		s.seriesOf(m.context).agreement(m.number).receive(from, m)
	}
}

func (f *series) peer(member int) *engine.Peer {
	return f.service.engine.Peer(int(f.members.Peers[member]))
}

func (f *series) deadMembers() (dead []int) {
	if f.service.engine.Losses() == nil {
		return nil
	}
	for member := range f.members.Peers {
		if f.tree.dead(member) {
			dead = append(dead, member)
		}
	}
	return dead
}

func (f *series) advanceAll() {
	for _, number := range slices.Sorted(maps.Keys(f.agreements)) {
		if a := f.agreements[number]; a != nil {
			a.advance()
		}
	}
}

func (f *series) noteDecision(a *Agreement) {
	if a.number == closing {
		delete(f.service.seriesByContext, f.context)
		return
	}
	for f.undecided < f.started && f.agreements[f.undecided].decided {
		f.undecided++
	}
	for ; f.forgotten < min(a.vote.settled, f.undecided); f.forgotten++ {
		delete(f.agreements, f.forgotten)
	}
	f.closeIfDue()
}

func (f *series) release() {
	if !f.released && f.started > 0 {
		f.released = true
		f.closeIfDue()
	}
}

func (f *series) closeIfDue() {
	switch {
	case !f.released || f.undecided < f.started:
	case f.service.engine.Survives():
		f.agreement(closing).start(Vote{})
	default: // nobody ever asks
		delete(f.service.seriesByContext, f.context)
	}
}

// lingerTime is how long a rank that is leaving stays after a death, for those that may ask for a decision.
const lingerTime = 2 * time.Second

// CloseAll releases every series, and returns when no rank can need this one's decisions. A death may give it a new
// parent that has closed and exited, so for a communicator with a dead member it waits only for so long.
func (s *Service) CloseAll() {
	for _, f := range s.seriesByContext {
		f.release()
	}
	deaths, since := 0, time.Now()
	needs := func() (needs []engine.Need) {
		if known := len(s.engine.Losses()); known != deaths {
			deaths, since = known, time.Now()
		}
		for _, f := range s.seriesByContext {
			a := f.agreements[closing]
			if a != nil && a.started && (time.Since(since) < lingerTime || s.failure(f.members) == nil) {
				needs = append(needs, a.Needs()...)
			}
		}
		return needs
	}
	s.engine.Await(func() bool { return needs() == nil }, needs)
}
