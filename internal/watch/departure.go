package watch

import (
	"cmp"
	"sync/atomic"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/engine"
	"mpigo/internal/hang"
)

// A rank departs when it exits with 0 and without Finalize. Under our launcher the others go on; see boot.DepartureWatch.

const reportInterval = 100 * time.Millisecond

// released is what ends the wait of a Finalize that a departed rank will never join.
type released struct{}

// reportAfterDeparture tells the launcher of this wait, if a rank has departed or, with sessions alone, may have finished and exited.
func (t *waiter) reportAfterDeparture() {
	w := t.watch
	departures, ok := w.network.Job().(boot.DepartureWatch)
	if !ok || time.Now().Before(t.nextReport) {
		return
	}
	t.nextReport = time.Now().Add(reportInterval)
	departed := departures.SomeoneDeparted()
	if departed {
		w.detector, w.standstill = nil, nil // they need every rank
	} else if w.detector == nil || w.process.Initialized() || w.otherJobMayCall() {
		return
	}
	patience := w.patience
	if _, underWay := w.count(); underWay || w.otherThreadMayCall() {
		patience = w.longPatience()
	}
	wait := boot.Wait{For: awaitedRanks(t.call.Wants, t.call.More), Stuck: time.Since(w.unchanged) >= patience, Finalizing: w.finalizing}
	if (departed || wait.Stuck) && departures.ReportWait(wait) {
		panic(released{})
	}
}

// awaitedRanks returns the ranks of which one must act to end a wait, or nil if they are not all known.
func awaitedRanks(wants []hang.Want, more int) (ranks []int) {
	for _, want := range wants {
		if want.Peer == hang.Any || more > 0 {
			return nil
		}
		ranks = append(ranks, want.Peer)
	}
	return ranks
}

// polling follows the tests and probes that find nothing, by looking at one now and then. A program
// may ask in vain and then give up, so they count as a wait only when they have gone on for long.
type polling struct {
	due   atomic.Bool // set by the timer, which runs only while the program polls
	timer *time.Timer
	first map[int]time.Time // when a poll was first seen to need each rank
	last  time.Time
}

// PollIsDue reports whether the next test or probe that finds nothing should be shown to LookAtPoll.
func (w *Watch) PollIsDue() bool { return w.polling.due.Load() }

// LookAtPoll is told what such a call needs.
func (w *Watch) LookAtPoll(needs []engine.Need) {
	p, departures := &w.polling, w.network.Job().(boot.DepartureWatch)
	p.due.Store(false)
	if p.timer == nil {
		p.timer = time.AfterFunc(reportInterval, func() { p.due.Store(true) })
	}
	p.timer.Reset(reportInterval)
	if !departures.SomeoneDeparted() {
		return
	}
	if time.Since(p.last) > w.longPatience() {
		p.first = map[int]time.Time{}
	}
	p.last = time.Now()
	ranks, long := awaitedRanks(w.wants(needs)), true
	for _, rank := range ranks {
		p.first[rank] = cmp.Or(p.first[rank], p.last)
		long = long && p.last.Sub(p.first[rank]) >= w.patience
	}
	if !long {
		ranks = nil
	}
	w.count()
	departures.ReportWait(boot.Wait{For: ranks, Stuck: time.Since(w.unchanged) >= w.longPatience()})
}

// UnlessReleased runs the part of Finalize that takes all ranks, and gives it up if some have departed.
func (w *Watch) UnlessReleased(together func()) {
	w.finalizing = true
	defer func() {
		w.finalizing = false
		if value := recover(); value != nil && value != (released{}) {
			panic(value)
		}
	}()
	together()
}
