package check

import (
	"mpigo/internal/check/finding"
	"mpigo/internal/engine"
)

// A receive from any source could have matched another rank's message unless that was sent because of the match.
// Each rank has a Lamport clock that ticks at such matches and travels in the notes. A message whose clock
// is below that of a match cannot have followed from it.

type wildcards struct {
	clock  int
	next   *pattern // of the receive that is about to be made
	recent [16]wildcardMatch
	count  int
}

// A pattern is what a receive from any source accepts.
type pattern struct {
	context uint64
	tag     int32
}

type wildcardMatch struct {
	receive *receive
	got     *announcement
	clock   int
}

// ReceivesFromAny says that the next receive is from any source. The engine shows only its message's envelope, if that has come first.
func (c *Checker) ReceivesFromAny(context uint64, tag int) {
	c.wildcards.next = &pattern{context, int32(tag)}
}

func (w *wildcards) take() *pattern {
	p := w.next
	w.next = nil
	return p
}

func (p *pattern) accepts(v engine.Envelope) bool {
	return p.context == v.Context && (p.tag == engine.AnyTag || p.tag == v.Tag)
}

// findRace looks for an earlier wildcard that could have had the message that a receive has just matched.
func (c *Checker) findRace(r *receive, a *announcement) {
	w := &c.wildcards
	for _, m := range w.recent[:min(w.count, len(w.recent))] {
		if m.got.sender != a.sender && a.clock < m.clock && m.receive.posted < r.posted && m.receive.wildcard.accepts(a.envelope) {
			c.report(finding.WildcardRace, say("a receive from any source could have matched another message"),
				c.own(m.receive.caller, "matched a message from rank %d", m.got.sender), by(a.sender, a.caller, "sent one that would have matched too"))
			break
		}
	}
	if r.wildcard != nil {
		w.clock++
		w.recent[w.count%len(w.recent)] = wildcardMatch{&receive{caller: r.caller, posted: r.posted, wildcard: r.wildcard}, a, w.clock}
		w.count++
	}
}
