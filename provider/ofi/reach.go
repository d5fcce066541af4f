package ofi

import (
	"fmt"
	"time"
)

// libfabric never says that it cannot reach a peer: it asks to be tried again, or retransmits, for ever.
// And it does the same while the peer is merely busy, since only the peer's polls accept a connection.
// So while a link is stuck, its peer is asked once a beat, over another network, whether it is polling.
// It is out of reach if it says so beat after beat, until the timeout is over.
//
// Nor does it say that a short message was lost after it took it. So in the next beat a hello follows, which gets stuck in its place.
const beats = 8

const (
	// mostGreetings keeps those hellos from taking the buffers that frames need.
	mostGreetings = 16
	// pollsPerLook is how often a rank that spins looks at the clock.
	pollsPerLook = 256
)

// reach is what a link keeps for that.
type reach struct {
	greeting   *buffer // the hello, until it has got there
	greetedAt  uint32  // how many messages had been sent with the latest hello
	refused    bool    // libfabric did not take the last operation
	moved      bool    // an operation was taken or has ended in this beat
	stuckBeats int     // beats in a row in which the link was stuck and the peer answered
}

// inFlight returns how many operations libfabric has taken and not ended.
func (l *link) inFlight() int {
	n := l.outstanding
	for _, b := range [...]*buffer{l.reserved, l.held} {
		if b != nil {
			n--
		}
	}
	return n
}

// stuck leaves out a link that has been greeted and has operations in flight: libfabric ends those by itself.
func (l *link) stuck() bool {
	return !l.gone && !l.moved && (l.greeting != nil || l.refused && l.inFlight() == 0)
}

// fillsQueues reports whether frames for a peer that does not poll may be what fills libfabric's queues.
func (l *link) fillsQueues() bool {
	return !l.gone && !l.moved && l.stuckBeats == 0 && l.greeting == nil && (l.refused || l.inFlight() > 0)
}

// unconfirmed reports whether messages have left that nothing vouches for. No hello follows a farewell.
func (l *link) unconfirmed() bool {
	return l.sent != l.greetedAt && !l.gone && !l.finished && l.farewellAt.IsZero()
}

// mayBeTransferring reports whether a hello, or its acknowledgement, could wait long behind data. Hardware answers reads beside messages.
func (l *link) mayBeTransferring() bool {
	return l.inFlight() > 0 || len(l.orders) > 0 || l.provider.exposures > 0 && !l.provider.endpoint.hardware()
}

// checkReach is called in each poll while some link may be stuck, and otherwise now and then.
func (p *Provider) checkReach() {
	now, beat := time.Now(), p.timeout/beats
	if p.config.Probe == nil || now.Before(p.nextBeat) {
		return
	}
	attentive, queuesFull := now.Sub(p.nextBeat) < max(beat, time.Second), false // or else this rank was the busy one
	p.nextBeat = now.Add(beat)
	for _, l := range p.links {
		if attentive && l.stuck() && l.probe() {
			l.stuckBeats++
		} else {
			l.stuckBeats = 0
		}
		queuesFull = queuesFull || l.fillsQueues()
		if p.config.PeersAttend && p.greetings < mostGreetings && l.unconfirmed() && !l.mayBeTransferring() {
			l.sayHello()
		}
		l.moved = false
	}
	for _, l := range p.links {
		if queuesFull && l.refused {
			l.stuckBeats = 0
		}
		if l.stuckBeats >= beats-1 { // the first beat only asks
			l.lose(fmt.Errorf("it answers over tcp, but not there in %v (MPIGO_NETWORK_TIMEOUT)%s; "+
				"MPIGO_PROVIDER=shm,tcp does without the fabric", p.timeout, p.endpoint.lockedLimitHint()))
		}
	}
}

func (l *link) probe() (answered bool) {
	answered, err := l.provider.config.Probe(l.peer)
	if err != nil {
		l.lose(err)
	}
	return answered
}
