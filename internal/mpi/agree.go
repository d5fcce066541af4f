package mpi

import (
	"slices"

	"mpigo/internal/contextid"
	"mpigo/internal/mpierr"
	"mpigo/internal/survival"
)

// Agree returns the bitwise and of the survivors' flags; on an intercommunicator, of the other group's. It is collective,
// and works on a revoked communicator. All survivors get the same error, whoever dies meanwhile, and those of one group
// the same flag. The error is of class mpierr.ProcFailed if there is a death that some member had not acknowledged; the flag is still valid.
func (c *Comm) Agree(flag int32) (int32, error) {
	r := c.Iagree(&flag)
	defer r.Recycle()
	_, err := r.Wait()
	return flag, err
}

// Iagree starts an Agree. The call that completes the request sets the flag.
func (c *Comm) Iagree(flag *int32) *Request {
	ours, theirs := 0, 0
	if c.IsInter() && c.first {
		theirs = 1
	} else if c.IsInter() {
		ours = 1
	}
	members := c.members()
	vote := survival.Vote{Flags: [2]int32{-1, -1}, Acknowledged: c.acknowledgedAmong(members)}
	vote.Flags[ours] = *flag
	a := c.process.survival.Agree(c.context, members, vote)
	return c.process.NewRequest(c, &agreement{a, func(v survival.Vote) error {
		*flag = v.Flags[theirs]
		for _, member := range v.Failed {
			if _, acknowledged := slices.BinarySearch(v.Acknowledged, member); !acknowledged {
				return mpierr.ProcFailed.New("%v, which not all members had acknowledged", c.engine.Lost(int(members.Peers[member])))
			}
		}
		return nil
	}})
}

func (c *Comm) acknowledgedAmong(members survival.Members) (acknowledged []int) {
	if c.failures == nil || c.failures.acknowledged == 0 {
		return nil
	}
	acked := c.Acked()
	for member, peer := range members.Peers {
		if acked.has(peer) {
			acknowledged = append(acknowledged, member)
		}
	}
	return acknowledged
}

// Shrink returns a communicator of the survivors, in their order, and with c's error handler. It is collective, and works
// on a revoked communicator. A rank that dies during the call may be in it. It returns nil if a whole group of an intercommunicator has died.
func (c *Comm) Shrink() *Comm {
	shrunk, r := c.Ishrink()
	r.Wait()
	r.Recycle()
	if shrunk.remote.Size() == 0 {
		shrunk.release()
		return nil
	}
	return shrunk
}

// Ishrink starts a Shrink. The communicator must not be used before the request has completed. In place of nil it is a revoked one.
func (c *Comm) Ishrink() (*Comm, *Request) {
	p, members := c.process, c.members()
	a := p.survival.Agree(c.context, members, survival.Vote{})
	// The members may differ in how many contexts they have derived, where one has skipped a constructor that failed in another.
	shrunk := p.newChannel(c.local, c.remote, contextid.Derive(contextid.Named(c.context, "shrink"), uint64(a.Number())))
	shrunk.Handled, shrunk.first = c.Handled, c.first
	return shrunk, p.NewRequest(c, &agreement{a, func(v survival.Vote) error {
		if p.comms[shrunk.context] == nil && !shrunk.freed {
			shrunk.leaveOut(members, v.Failed)
		}
		return nil
	}})
}

// leaveOut finishes the communicator of an Ishrink.
func (c *Comm) leaveOut(members survival.Members, failed []int) {
	dead := map[int32]bool{}
	for _, member := range failed {
		dead[members.Peers[member]] = true
	}
	survivors := func(g *Group) *Group {
		return g.derive(slices.DeleteFunc(slices.Clone(g.peers), func(peer int32) bool { return dead[peer] }))
	}
	local := survivors(c.local)
	remote := local
	if c.IsInter() {
		remote = survivors(c.remote)
	}
	c.local, c.remote, c.usualRanks = local, remote, remote.Size()
	c.register()
	if remote.Size() == 0 {
		c.Revoke()
	}
}

// An agreement is the Operation of an Iagree or an Ishrink.
type agreement struct {
	*survival.Agreement
	conclude func(survival.Vote) error
}

func (a *agreement) Result() (Status, error) { return EmptyStatus, a.conclude(a.Decision()) }

// meetSurvivors is the barrier of Finalize in a job that survives deaths.
func (p *Process) meetSurvivors() {
	a := p.survival.Agree(finalContext, p.world.members(), survival.Vote{})
	p.engine.Await(a.Done, a.Needs)
}

// closeAgreements comes last before the process may exit. In Finalize it is a barrier too.
func (p *Process) closeAgreements() {
	if p.Survives() {
		p.survival.CloseAll()
		p.engine.Flush()
	}
}
