package ofi

import (
	"slices"

	"mpigo/provider"
)

// A provider sends a long message by a protocol of its own, whose later steps happen in the sender's polls.
// How long is its secret, so a frame counts as having left only when libfabric has completed it.

// holds is what a link keeps for that.
type holds struct {
	leaving []*buffer // the frames that have not completed, oldest first
	waiting []uint32  // for each hold, the place in the link's sequence that followed it
}

// Hold makes a link a provider.Holder.
func (l *link) Hold() bool {
	if len(l.leaving) == 0 {
		return false
	}
	if len(l.waiting) == 0 {
		l.provider.holders = append(l.provider.holders, l)
	}
	l.waiting = append(l.waiting, l.sent)
	return true
}

func (l *link) oldestHoldIsOver() bool {
	if len(l.waiting) == 0 {
		return false
	}
	return l.gone || len(l.leaving) == 0 || int32(headerOf(l.leaving[0].message[tokenSize:]).place-l.waiting[0]) >= 0
}

// endHolds reports whether it has ended any. The sink may send, and so hold again.
func (p *Provider) endHolds(sink provider.Sink) (ended bool) {
	for i := len(p.holders) - 1; i >= 0; i-- {
		l := p.holders[i]
		for last := false; !last && l.oldestHoldIsOver(); {
			ended = true
			l.waiting = slices.Delete(l.waiting, 0, 1)
			last = len(l.waiting) == 0
			if last {
				p.holders = slices.Delete(p.holders, i, i+1)
			}
			if bodies, ok := sink.(provider.BodySink); ok {
				bodies.Returned(l.peer)
			}
		}
	}
	return ended
}
