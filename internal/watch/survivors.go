package watch

import (
	"encoding/binary"
	"slices"

	"mpigo/internal/engine"
	"mpigo/internal/hang"
)

// survivors are the ranks whose detectors search together. After each death they begin again, and know each other by
// their places among the living. A message starts with the number of deaths that its sender has heard of.
type survivors struct {
	dead  []int // ranks, in order
	early []earlyMessage
}

// An earlyMessage is from a rank that has heard of more deaths than this one.
type earlyMessage struct {
	from    *engine.Peer
	message []byte
}

func (s *survivors) placeOf(rank int) int {
	before, _ := slices.BinarySearch(s.dead, rank)
	return rank - before
}

func (s *survivors) rankAt(place int) int {
	for _, dead := range s.dead {
		if dead <= place {
			place++
		}
	}
	return place
}

func (w *Watch) startDetector() {
	s, place := &w.survivors, w.network.Place
	w.detector = hang.NewDetector(w, s.placeOf(place.Rank), place.Size-len(s.dead), w.patience/8)
}

func (w *Watch) onLoss(lost *engine.Peer) {
	s := &w.survivors
	w.standstill = nil // a checker holds nothing after a loss
	if w.detector == nil || w.network.IsForeign(lost.ID) {
		return
	}
	s.dead = append(s.dead, lost.ID)
	slices.Sort(s.dead)
	w.startDetector()
	early := s.early
	s.early = nil
	for _, m := range early {
		w.receive(m.from, m.message)
	}
}

func (w *Watch) receive(from *engine.Peer, message []byte) {
	s := &w.survivors
	switch deaths, size := binary.Uvarint(message); {
	case size > 0 && len(message) > size && message[size] == standstillMark:
		w.standstill.receive(from.ID, message[size+1:])
	case w.detector == nil || size <= 0 || from.Lost() != nil:
	case int(deaths) > len(s.dead):
		s.early = append(s.early, earlyMessage{from, slices.Clone(message)})
	case int(deaths) == len(s.dead):
		w.network.TryMeetAll() // as the sender has
		w.detector.Receive(s.placeOf(from.ID), message[size:])
	}
}

// Post sends the detector's message to the rank that has this place among the living.
func (w *Watch) Post(place int, message []byte) {
	e, s := w.network.Engine, &w.survivors
	w.posted = true
	e.PostToWatcher(e.Peer(s.rankAt(place)), append(binary.AppendUvarint(nil, uint64(len(s.dead))), message...))
}
