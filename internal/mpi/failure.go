package mpi

import (
	"mpigo/internal/mpierr"
	"mpigo/internal/survival"
)

// Survives reports whether the job goes on when a rank dies, as under mpiexec --with-ft ulfm.
// Calls that need a dead rank then return an error of class mpierr.ProcFailed.
func (p *Process) Survives() bool { return p.engine != nil && p.engine.Survives() }

// failures are the deaths among a communicator's members, of both groups, in the order in which this process heard of them.
type failures struct {
	peers        []int32
	acknowledged int // so many of the first
	looked       int // how many of the engine's losses have been looked at
}

func (c *Comm) knownFailures() *failures {
	if c.failures == nil {
		c.failures = new(failures)
	}
	f := c.failures
	for _, lost := range c.engine.Losses()[f.looked:] {
		if peer := int32(lost.ID); c.local.has(peer) || c.remote.has(peer) {
			f.peers = append(f.peers, peer)
		}
		f.looked++
	}
	return f
}

// Failed returns the members that this process knows to have died. A later answer starts with an earlier one.
func (c *Comm) Failed() *Group {
	c.engine.Progress()
	peers := c.knownFailures().peers
	return c.local.derive(peers[:len(peers):len(peers)])
}

// AckFailed acknowledges the deaths of up to so many of the first in Failed, and returns how many are acknowledged by now.
// Those no longer disturb Agree, or a receive from AnySource.
func (c *Comm) AckFailed(count int) int {
	c.engine.Progress()
	f := c.knownFailures()
	f.acknowledged = max(f.acknowledged, min(count, len(f.peers)))
	return f.acknowledged
}

// Acked returns the members whose deaths have been acknowledged.
func (c *Comm) Acked() *Group {
	f := c.knownFailures()
	return c.local.derive(f.peers[:f.acknowledged:f.acknowledged])
}

// unacknowledged returns the error of a dead rank that a receive from AnySource might be waiting for, or nil.
func (c *Comm) unacknowledged() error {
	if c.engine.Losses() == nil || !c.engine.Survives() {
		return nil
	}
	f := c.knownFailures()
	for _, peer := range f.peers[f.acknowledged:] {
		if c.remote.has(peer) {
			return c.engine.Lost(int(peer))
		}
	}
	return nil
}

// Revoke makes the calls on c fail in all members, those under way too, with an error of class mpierr.Revoked. It is not
// collective, and waits for nobody. Agree, Shrink and local calls go on working.
func (c *Comm) Revoke() { c.process.survival.Revoke(c.context) }

// Revoked reports whether this process has heard of a Revoke.
func (c *Comm) Revoked() bool {
	c.engine.Progress()
	return c.revoked
}

func (c *Comm) checkRevoked() error {
	if c.revoked {
		return survival.ErrRevoked
	}
	return nil
}

// Failure returns the error of a revocation or of a member's death, or nil.
func (c *Comm) Failure() error {
	if c.revoked || c.engine.Losses() == nil {
		return c.checkRevoked()
	}
	if f := c.knownFailures(); len(f.peers) > 0 {
		return c.engine.Lost(int(f.peers[0]))
	}
	return nil
}

// FailOnAnyDeath has all of c's messages fail once a member has died.
func (c *Comm) FailOnAnyDeath() { c.process.survival.FailOnAnyDeath(c.context) }

// Tie has a revocation of c end the calls on a private communicator too, until untie.
func (c *Comm) Tie(private *Comm) (untie func()) {
	c.process.survival.Tie(private.context, c.context)
	return func() { c.process.survival.Untie(private.context) }
}

// unlessRecovering drops the error of a call that has done all that it still could.
func unlessRecovering(err error) error {
	if mpierr.NeedsRecovery(err) {
		return nil
	}
	return err
}

func (c *Comm) members() survival.Members {
	all := c.local
	if c.IsInter() {
		all = c.bothGroups(c.first)
	}
	return survival.Members{Peers: all.peers, Self: all.rank}
}

// survivingComms answers the questions of a process's survival.Service.
type survivingComms struct{ *Process }

func (p survivingComms) Members(context uint64) (survival.Members, bool) {
	if c := p.comms[context]; c != nil {
		return c.members(), true
	}
	return survival.Members{}, false
}

func (p survivingComms) NoteRevoked(context uint64) {
	c := p.comms[context]
	c.revoked, c.usualRanks = true, 0
	if c.team != nil {
		c.team.Revoke()
	}
}
