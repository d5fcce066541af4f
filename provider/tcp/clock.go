package tcp

import (
	"fmt"
	"slices"
	"time"

	"mpigo/provider"

	"golang.org/x/sys/unix"
)

// grace is how long the launcher has to end the job for a rank that has died, which it explains better.
const grace = 2 * time.Second

// A loss is a peer whose going the directory has yet to hear of.
type loss struct {
	link *link
	due  time.Time
}

func (l *link) lose(cause error) {
	if l.probe {
		l.drop(cause)
		return
	}
	p, due := l.provider, time.Now()
	if card, err := p.directory.Card(l.peer); err != nil {
		cause = fmt.Errorf("rank %d is out of reach: %w", l.peer, cause)
	} else {
		cause = fmt.Errorf("rank %d on host %s is out of reach: %w", card.ID.Rank, card.HostName, cause)
		if card.ID.Job == p.card.ID.Job {
			due = due.Add(min(grace, p.timeout/4))
		}
	}
	l.drop(cause)
	p.losses = append(p.losses, loss{l, due})
}

// runTimers does what no socket's readiness prompts.
func (p *Provider) runTimers(now time.Time) {
	for i := len(p.dialing) - 1; i >= 0; i-- {
		p.dialing[i].dialer.advance(now)
	}
	if now.After(p.nextCheck) {
		p.nextCheck = now.Add(min(time.Second, p.timeout/4))
		p.checkSilence(now)
	}
}

// takeLoss returns the first loss that is due, or nil.
func (p *Provider) takeLoss() error {
	for i, l := range p.losses {
		if !time.Now().Before(l.due) {
			p.losses = slices.Delete(p.losses, i, i+1)
			return &provider.Loss{Peer: l.link.peer, Cause: l.link.cause}
		}
	}
	return nil
}

func (p *Provider) checkSilence(now time.Time) {
	for len(p.newCallers) > 0 && now.Sub(p.newCallers[0].since) > p.timeout {
		p.newCallers[0].dismissIfSilent()
	}
	for i := len(p.open) - 1; i >= 0; i-- {
		if l := p.open[i]; l.socket.unanswered(p.timeout) {
			l.end(unix.ETIMEDOUT)
		}
	}
	for _, l := range p.dialing {
		for _, a := range slices.Clone(l.dialer.attempts) {
			a.checkSilence(now)
		}
	}
}
