package survival

import (
	"slices"

	"mpigo/internal/engine"
)

// A flood is this rank's part in bringing a notice to all members. Each that hears it tells the members 1, 2, 4, 8 and so on
// places after itself, so it spreads in a logarithmic number of steps. One that is dead, or answers that it does not hold the
// communicator, is passed over for the next. So the steps of 1 alone always join the others in a ring.
type flood struct {
	service *Service
	notice  message
	members Members
	told    map[int32]bool // by peer
	absent  map[int32]bool
}

// mostRecent is how many floods a rank keeps, to mend them after a death. An older one has long reached everybody.
const mostRecent = 256

func (s *Service) startFlood(notice message, members Members) {
	f := &flood{service: s, notice: notice, members: members, told: map[int32]bool{}, absent: map[int32]bool{}}
	s.recent = slices.DeleteFunc(s.recent, func(older *flood) bool { return older.notice.context == notice.context })
	s.recent = append(s.recent[max(0, len(s.recent)-mostRecent):], f)
	f.spread()
}

// spread tells those that have not been told.
func (f *flood) spread() {
	s, size := f.service, len(f.members.Peers)
	for distance := 1; distance < size && !s.leaving; distance *= 2 {
		for next := distance; next < size; next++ {
			peer := f.members.Peers[(f.members.Self+next)%size]
			if s.dead(peer) || f.absent[peer] {
				continue
			}
			if !f.told[peer] {
				f.told[peer] = true
				s.send(s.engine.Peer(int(peer)), f.notice)
			}
			break
		}
	}
}

func (s *Service) onNotice(from *engine.Peer, m message) {
	s.learn(m)
	if s.states[m.context].passedOn || s.leaving {
		return
	}
	if _, held := s.comms.Members(m.context); !held {
		s.send(from, message{kind: absence, context: m.context})
	}
}

func (s *Service) onAbsence(from *engine.Peer, context uint64) {
	for _, f := range s.recent {
		if f.notice.context == context {
			f.absent[int32(from.ID)] = true
			f.spread()
		}
	}
}

// StopSpreading says that every rank of the job is leaving MPI, and may soon be gone.
func (s *Service) StopSpreading() { s.leaving = true }
