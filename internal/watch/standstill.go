package watch

import (
	"slices"
	"time"

	"mpigo/internal/check"
	"mpigo/internal/engine"
	"mpigo/internal/hang"
)

// A checker holds sends and collectives back, and has to learn when that has stopped the job. So a process
// that is checked has a second detector. It is eight times as quick as the first, and ends no job.

// standstillMark comes before that detector's messages. None of the other's begins with it.
const standstillMark = 0xff

type standstill struct {
	watch    *Watch
	detector *hang.Detector
	round    int
}

// WatchHolds tells a checker whenever every rank waits.
func (w *Watch) WatchHolds(checker *check.Checker) {
	w.checker, w.standstill = checker, &standstill{watch: w}
	w.standstill.detector = hang.NewDetector(w.standstill, w.network.Place.Rank, w.network.Place.Size, w.patience/64)
}

// receive takes a nil standstill, since a message may outlast the detector.
func (s *standstill) receive(from int, message []byte) {
	if s != nil {
		s.watch.network.TryMeetAll() // as the sender has
		s.detector.Receive(from, message)
	}
}

func (s *standstill) look(t *waiter, needs []engine.Need) {
	t.lookedForHolds = t.lookingForHolds
	s.watch.checker.Awaits(needs)
	if w := s.watch; w.network.TryMeetAll() && (w.process.Initialized() || !w.network.Networked()) {
		s.detector.Step()
	}
}

// doubts reports whether a thread that is not in MPI may call it while another is.
func (s *standstill) doubts() bool {
	return s.watch.process.Threaded() && s.watch.otherThreadMayCall()
}

func (s *standstill) Stuck(round int) (hang.Tally, bool) {
	w, patience := s.watch, s.watch.patience/8
	s.round = round
	if s.doubts() {
		patience = w.patience
	}
	tally, underWay := w.count()
	return tally, !underWay && time.Since(w.unchanged) >= patience && !w.otherJobMayCall() &&
		!slices.ContainsFunc(w.waiters, func(t *waiter) bool { return t.lookedForHolds != round })
}

func (s *standstill) Describe() hang.Rank {
	r := s.watch.state()
	s.watch.checker.Describe(&r, s.doubts())
	return r
}

func (s *standstill) Post(rank int, message []byte) {
	s.watch.Post(rank, append([]byte{standstillMark}, message...))
}

func (s *standstill) Deadlocked(ranks []hang.Rank) {
	s.watch.checker.Standstill(ranks)
	s.detector.Resume()
}

// Stalled is never called, since this detector is told of no doubts.
func (s *standstill) Stalled([]hang.Rank) {}
