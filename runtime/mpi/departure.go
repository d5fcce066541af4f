package mpi

import (
	"time"

	"mpigo/runtime/boot"
	"mpigo/runtime/hang"
)

// A rank departs when it exits with 0 and without Finalize. Under our launcher the others go on; see boot.Registrar.

const (
	reportInterval = 100 * time.Millisecond
	// exitPatience bounds the time that a departing rank spends on getting its last messages out.
	exitPatience = 2 * time.Second
	// longPatience replaces the deadlock detector's where that could not be sure.
	longPatience = 30 * time.Second
)

// released is what ends the wait of a Finalize that a departed rank will never join.
type released struct{}

// Depart is for a program that exits without Finalize. It sends off what this rank has sent already.
// Internal: for mpigo's own packages.
func (p *Process) Depart() {
	p.engine.SettleWithin(exitPatience)
}

// excused reports whether a rank that is out of reach may be so.
func (p *Process) excused(rank int) bool {
	registrar, ok := p.job.(boot.Registrar)
	return ok && registrar.Excuses(rank)
}

// reportAfterDeparture tells the launcher of this wait, if a rank has departed.
func (t *waiter) reportAfterDeparture() {
	w := t.watch
	registrar, ok := w.process.job.(boot.Registrar)
	if !ok || time.Now().Before(t.nextReport) {
		return
	}
	t.nextReport = time.Now().Add(reportInterval)
	if !registrar.SomeoneDeparted() {
		return
	}
	w.detector = nil // it needs every rank
	patience := w.patience
	if _, underWay := w.count(); underWay || w.otherThreadMayCall() {
		patience = max(patience, longPatience)
	}
	wait := boot.Wait{For: t.awaitedRanks(), Stuck: time.Since(w.unchanged) >= patience, Finalizing: w.finalizing}
	if registrar.ReportWait(wait) {
		panic(released{})
	}
}

// awaitedRanks returns the ranks of which one must act to end the wait, or nil if they are not all known.
func (t *waiter) awaitedRanks() (ranks []int) {
	for _, want := range t.call.Wants {
		if want.Peer == hang.Any || t.call.More > 0 {
			return nil
		}
		ranks = append(ranks, want.Peer)
	}
	return ranks
}

// unlessReleased runs the part of Finalize that takes all ranks, and gives it up if some have departed.
func (p *Process) unlessReleased(together func()) {
	p.watch.finalizing = true
	defer func() {
		p.watch.finalizing = false
		if value := recover(); value != nil && value != (released{}) {
			panic(value)
		}
	}()
	together()
}
