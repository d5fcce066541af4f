package coll

import (
	"fmt"
	"time"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// Calls that do not match show in three ways: a message arrives with another stamp or size; a
// long wait finds such a message that it has no receive for; or one is left over after the call.

const sameCalls = "all ranks must make the same collective calls in the same order"

// rankName names the source of an envelope.
func rankName(source int) string {
	if source&fromAcross != 0 {
		return fmt.Sprint("remote rank ", source&^fromAcross)
	}
	return fmt.Sprint("rank ", source)
}

func callMismatch(rank int, mine stamp, source int, theirs stamp) error {
	differ := (mine ^ theirs) &^ (failed | numbersBits)
	if differ == 0 && !(mine | failed).agrees(theirs|failed) {
		return mpierr.Type.New("collective mismatch: rank %d and %s called %v with slices of different numbers", rank, rankName(source), mine)
	}
	class := mpierr.NotSame
	if differ&(1<<sizeShift-1) == 0 && theirs>>sizeShift > mine>>sizeShift {
		class = mpierr.Truncate
	}
	return class.New("collective mismatch: rank %d called %v but %s called %v; %s", rank, mine, rankName(source), theirs, sameCalls)
}

func sizeMismatch(procedure string, source, sent, rank, expected int) error {
	class := mpierr.NotSame
	if sent > expected {
		class = mpierr.Truncate
	}
	return class.New("collective mismatch: %s of %s sends %d bytes where %s of rank %d expects %d; the counts and datatypes must agree",
		procedure, rankName(source), sent, procedure, rank, expected)
}

func gaveUp(source int, s stamp) error {
	return mpierr.NotSame.New("collective mismatch: %s gave up %v; %s", rankName(source), s, sameCalls)
}

func earlier(err error) error { return fmt.Errorf("in an earlier call: %w", err) }

// fits reports whether a receiver may get this many bytes for the count that it gave. The standard
// wants them equal, but programs give a scatterv or a gatherv the capacity of their buffer, and other MPIs let them.
func (k Kind) fits(sent, expected int) bool {
	return sent == expected || sent < expected && (k == Gatherv || k == Scatterv)
}

// verify checks a transfer that is done.
func (r *Run) verify(x *transfer) {
	if r.err != nil {
		return
	}
	if err := x.request.Failure(); err != nil {
		r.giveUp(err)
		return
	}
	if x.step.verb != receive {
		return
	}
	if v := &x.request.Envelope; !r.stamp.agrees(stamp(v.Stamp)) {
		r.fail(callMismatch(r.team.rank, r.stamp, int(v.Source), stamp(v.Stamp)), x.request.Peer)
	} else if !r.call.Kind.fits(x.request.Size, x.size) {
		r.fail(sizeMismatch(r.stamp.procedure(), int(v.Source), x.request.Size, r.team.rank, x.size), nil)
	}
}

// A searchTimer paces the search for a mismatch, so that a short wait never pays for one.
type searchTimer struct {
	polls    uint
	until    time.Duration // since epoch
	lossSeen time.Duration // likewise, or 0
}

var epoch = time.Now()

func (p *searchTimer) due() bool {
	p.polls++
	return p.polls%32 == 0 && p.timeIsUp()
}

func (p *searchTimer) timeIsUp() bool {
	now, first := time.Since(epoch), p.until == 0
	if now < p.until {
		return false
	}
	p.until = now + 2*time.Millisecond
	return !first
}

// findCauseOfWait looks for the reason why a run has waited long.
func (r *Run) findCauseOfWait() {
	for i := r.settled; i < len(r.pending); i++ {
		if r.pending[i].request.Done() {
			r.verify(&r.pending[i])
		}
	}
	if err := r.team.lostMember(); err != nil && r.err == nil {
		r.giveUpAfterLoss(err)
	}
	if r.err == nil {
		if culprit, err := r.team.findMismatch(r.tag, r.stamp); err != nil {
			r.fail(err, culprit)
		}
	}
}

// findMismatch looks among the messages without a receive for one that disagrees with a call.
func (t *Team) findMismatch(tag int32, mine stamp) (culprit *engine.Peer, err error) {
	const marks = noticeTag | setUpTag
	// With many calls under way and a long queue, searching must not crowd out the work.
	start := time.Since(epoch)
	if start < t.nextSearch {
		return nil, nil
	}
	defer func() { t.nextSearch = start + 10*(time.Since(epoch)-start) }()
	for m := range t.Engine.Unexpected() {
		switch v := m.Envelope; {
		case v.Context != t.context || v.Tag&^marks != tag&^marks:
		case t.sealing && tag&setUpTag != 0 && v.Tag&setUpTag == 0:
		case v.Tag&noticeTag != 0:
			if text := make([]byte, m.Size); t.take(m, text) {
				return nil, mpierr.NotSame.New("%s", text)
			}
			return nil, gaveUp(int(v.Source), mine)
		case !mine.agrees(stamp(v.Stamp)):
			culprit = m.Peer
			t.take(m, nil)
			return culprit, callMismatch(t.rank, mine, int(v.Source), stamp(v.Stamp))
		}
	}
	if t.board != nil && tag&persistentTag == 0 {
		return nil, t.board.compareCall(t.numberOf(tag), mine, true)
	}
	return nil, nil
}

// take receives a message without waiting, and reports whether all of it is there.
func (s *ProcessState) take(m *engine.Message, into []byte) bool {
	var request engine.Request
	s.Engine.Claim(m)
	s.Engine.ReceiveClaimed(&request, m, datatype.OfBytes(into))
	return request.Done()
}

// fail gives up a run. So that no peer hangs, each that expects a message is told why none
// comes, and messages that are still to arrive will be discarded.
func (r *Run) fail(err error, culprit *engine.Peer) {
	t, e := r.team, r.team.Engine
	t.noteFailure()
	r.err = err
	if r.tag&persistentTag == 0 {
		t.history.markFailed(t.numberOf(r.tag))
	}
	if t.board != nil {
		t.board.previous |= failed // the others may have made this call there
	}
	told := map[*engine.Peer]bool{nil: true}
	tell := func(peer *engine.Peer) {
		if !told[peer] {
			told[peer] = true
			t.tell(peer, r.tag, err.Error())
		}
	}
	abandon := func(s *step) {
		if s.verb == send {
			tell(t.peer(s))
		} else if s.verb == receive && r.call.served>>s.peer&1 == 0 {
			t.discardMessage(t.peer(s), r.envelope(s.peer, s))
		}
	}
	tell(culprit)
	if culprit != nil && !t.errorsEndJob() { // its plan is another, so any rank may be waiting for this one
		for rank := range t.size {
			if rank != t.rank {
				tell(t.local.Peer(rank))
			}
		}
	}
	for _, x := range r.pending {
		if !x.request.Done() {
			e.Cancel(x.request)
			if x.step.verb == send || x.request.Cancelled {
				abandon(x.step)
			}
		}
	}
	for ; r.next < len(r.plan.steps); r.next++ {
		abandon(&r.plan.steps[r.next])
	}
}

// giveUp ends a run for a bad buffer or a lost rank. The step that met a bad buffer is lost, so all ranks are told.
func (r *Run) giveUp(err error) {
	if mpierr.NeedsRecovery(err) {
		r.quit(err)
	} else if r.stamp.mode() != Blocking || !r.team.errorsEndJob() {
		r.team.tellAll(r.tag, r.stamp, err)
		r.fail(err, nil)
	} else {
		r.err, r.next, r.pending, r.settled = err, len(r.plan.steps), r.pending[:0], 0
	}
}

// numberOf returns the number of the call, past or future, that a tag belongs to.
func (t *Team) numberOf(tag int32) uint64 {
	const unused = 32 - 28
	return t.calls + uint64((tag-t.callTag())<<unused>>unused)
}
