package check

import (
	"mpigo/internal/check/finding"
	"mpigo/internal/check/wire"
	"mpigo/internal/engine"
)

// The collector of findings is the lowest rank that lives. When it dies, every rank publishes its own again.
// Those that the collector had made itself, it has left with the next rank.
type succession struct {
	collector int
	bequests  []*finding.Finding // guarded by the reporter's lock
}

func (c *Checker) collects() bool { return c.rank == c.succession.collector }

// nextAlive returns the lowest rank above this one that is not known to be dead, or the job's size.
func (c *Checker) nextAlive(rank int) int {
	rank++
	for c.inJob(rank) && c.engine.Lost(rank) != nil {
		rank++
	}
	return rank
}

func (c *Checker) leaveToSuccessor(f *record) {
	if next := c.nextAlive(c.rank); c.engine.Survives() && c.inJob(next) && c.mayReachAll() {
		n := c.note(next, bequestTopic)
		f.Write(&n.Writer)
		n.send()
	}
}

func (c *Checker) onBequest(r *wire.Reader) {
	c.reporter.mu.Lock()
	defer c.reporter.mu.Unlock()
	c.succession.bequests = append(c.succession.bequests, finding.Read(r))
}

func (c *Checker) onLoss(lost *engine.Peer) {
	r := &c.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	if lost.ID != c.succession.collector || c.ending.over {
		return
	}
	c.succession.collector = c.nextAlive(lost.ID)
	r.unconfirmed = nil
	if c.collects() {
		for _, f := range c.succession.bequests {
			r.ledger.Add(f)
		}
	}
	for _, f := range r.order {
		if !f.silenced && !f.printedHere {
			f.Count += f.published
			f.published = 0
			c.publish(f, f.Kind.Level == finding.Error)
		}
	}
}
