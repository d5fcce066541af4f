package ofi

import (
	"fmt"
	"slices"
	"time"

	"mpigo/provider"
)

const (
	// grace is how long the launcher has to end the job for a rank that has died, which it explains better.
	grace = 2 * time.Second
	// exitCheckInterval is how often Gone asks after a peer that has said farewell.
	exitCheckInterval = 20 * time.Millisecond
	// helloPatience is how long a hello may go unanswered before Gone asks after its peer too.
	helloPatience = 200 * time.Millisecond
)

// A loss is a failure that is judged once the grace is over. A farewell may overtake it meanwhile.
type loss struct {
	link  *link // nil if libfabric has not said whose message failed
	cause error
	due   time.Time
}

// lose drops all further frames to the peer.
func (l *link) lose(cause error) {
	p := l.provider
	p.log.Printf(provider.Trace, "rank %d is gone: %v", l.peer, cause)
	if !l.gone && !l.finished && l.farewellAt.IsZero() {
		p.noteLoss(l, fmt.Errorf("rank %d on host %s is out of reach through %s: %w", l.peer, p.config.Host(l.peer), p.Describe(), cause))
	}
	l.gone = true
}

func (p *Provider) noteLoss(l *link, cause error) {
	p.losses = append(p.losses, loss{l, cause, time.Now().Add(min(grace, p.timeout/4))})
}

// takeLoss returns the first loss that is due, unless its peer was free to exit; or nil.
func (p *Provider) takeLoss() error {
	for len(p.losses) > 0 && time.Now().After(p.losses[0].due) {
		first := p.losses[0]
		p.losses = slices.Delete(p.losses, 0, 1)
		switch {
		case first.link == nil && p.farewells == 0:
			return &provider.Loss{Peer: provider.AnyPeer, Cause: first.cause}
		case first.link != nil && !first.link.finished:
			return &provider.Loss{Peer: first.link.peer, Cause: first.cause}
		}
	}
	return nil
}

// Gone makes the link a provider.ExitDetector. The fabric shows nothing when a peer exits after its farewell, or before our hello, so
// the other network is asked. Its answer is read an interval later, when the peer's last frames have been polled.
func (l *link) Gone() bool {
	if (l.finished || l.greeting != nil) && !l.gone && l.provider.config.Probe != nil && time.Now().After(l.nextExitCheck) {
		l.nextExitCheck = time.Now().Add(exitCheckInterval)
		l.probe()
	}
	return l.gone
}
