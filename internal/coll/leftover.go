package coll

import (
	"cmp"
	"slices"

	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// checkLeftovers looks for a message of a call that is over. It looks at the oldest few only, so that
// its cost does not grow with the queue; FindUnreportedMismatch sees them all.
func (t *Team) checkLeftovers() error {
	looked := 0
	for m := range t.Engine.Unexpected() {
		looked++
		if looked > 4 {
			break
		}
		if m.Envelope.Context == t.context && t.isOver(m.Envelope.Tag) {
			return t.leftover(m)
		}
	}
	return nil
}

func (t *Team) isOver(tag int32) bool {
	return tag&persistentTag == 0 && int64(t.numberOf(tag)-t.calls) <= 0 && !t.active.has(t, tag&numberMask)
}

// leftover discards a message of a call that is over, and returns the error that it proves,
// unless that has been reported.
func (t *Team) leftover(m *engine.Message) error {
	v, size := m.Envelope, m.Size
	t.take(m, nil)
	mine, theirs := t.history.find(t.numberOf(v.Tag)), stamp(v.Stamp)
	t.history.markFailed(t.numberOf(v.Tag))
	switch {
	case v.Tag&noticeTag != 0 || mine&failed != 0:
		return nil
	case mine == 0:
		return unreceived(v, rankName(t.rank))
	case mine.agrees(theirs):
		return earlier(sizeMismatch(mine.procedure(), int(v.Source), size, t.rank, 0))
	default:
		return earlier(callMismatch(t.rank, mine, int(v.Source), theirs))
	}
}

// noteFailure keeps FindUnreportedMismatch from reporting again what the program has been told.
func (t *Team) noteFailure() {
	if t.troubled == nil {
		t.troubled = map[uint64]bool{}
	}
	t.troubled[t.context] = true
}

func unreceived(v engine.Envelope, receiver string) error {
	return mpierr.NotSame.New("collective mismatch: %s called %v, but no call of %s took its message; %s",
		rankName(int(v.Source)), stamp(v.Stamp), receiver, sameCalls)
}

// FindUnreportedMismatch returns a mismatch of any of the process's teams that no call has reported. It is for the
// end, when t's ranks have all finished their calls and start no more. isTeams tells the contexts
// that teams use.
func (t *Team) FindUnreportedMismatch(isTeams func(context uint64) bool) error {
	err := t.unreported
	t.unreported = nil
	for _, b := range t.boards {
		err = cmp.Or(err, b.compareHistories())
	}
	t.Engine.Progress()
	left := slices.Collect(t.Engine.Unexpected())
	noticed := map[uint64]bool{} // the teams in which another rank has reported a failure
	for _, m := range left {
		noticed[m.Envelope.Context] = noticed[m.Envelope.Context] || m.Envelope.Tag&noticeTag != 0
	}
	for _, m := range left {
		if v := m.Envelope; v.Context == t.context && t.isOver(v.Tag) {
			err = cmp.Or(err, t.leftover(m))
		} else if v.Context != t.context && isTeams(v.Context) && v.Stamp != 0 && !t.troubled[v.Context] && !noticed[v.Context] {
			err = cmp.Or(err, unreceived(v, "this process"))
		}
	}
	return err
}
