package mpi

import (
	"mpigo/internal/check"
	"mpigo/internal/coll"
	"mpigo/internal/contextid"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

// A Comm is a communicator.
type Comm struct {
	mpierr.Handled

	process *Process
	engine  *engine.Engine
	context uint64
	local   *Group
	remote  *Group      // whom messages address: local, unless this is an intercommunicator
	team    *coll.Team  // nil until the first collective
	checked *check.Team // nil until then too, or for good
	derived uint64      // how many contexts have been derived from this one

	usualRanks int // how many ranks a message can address the short way: remote's, or none once revoked
	revoked    bool
	failures   *failures // nil until they are asked for

	first      bool // true in one group of an intercommunicator, and false in the other
	freed      bool
	name       string
	hints      *info.Info // those that differ from their defaults
	topology   *topology
	attributes Attributes
}

func (p *Process) newComm(group *Group, context uint64) *Comm {
	return p.newIntercomm(group, group, false, context)
}

// newIntercomm makes every communicator; an intracommunicator is the case of one group twice.
func (p *Process) newIntercomm(local, remote *Group, first bool, context uint64) *Comm {
	c := p.newChannel(local, remote, context)
	c.first = first
	c.register()
	return c
}

// register makes a channel a full communicator: one that is found by its context, and has to be freed.
func (c *Comm) register() {
	c.process.comms[c.context] = c
	c.bond(1)
	c.process.survival.Adopt(c.context)
	if p := c.process; p.countsLeaks() && p.Initialized() {
		p.checker.Made(c)
	}
}

// newChannel returns a communicator that is good for point-to-point calls only, and needs no Free.
func (p *Process) newChannel(local, remote *Group, context uint64) *Comm {
	return &Comm{process: p, engine: p.engine, context: context, local: local, remote: remote, usualRanks: remote.Size()}
}

// child returns a new communicator that inherits c's error handler.
func (c *Comm) child(local, remote *Group, context uint64) *Comm {
	child := c.process.newIntercomm(local, remote, c.first, context)
	child.Handled = c.Handled
	return child
}

// Process returns the process that the communicator belongs to.
func (c *Comm) Process() *Process { return c.process }

// Session returns the session that the communicator came from, or nil in the world model.
func (c *Comm) Session() *Session { return c.local.session }

// Rank returns this process's rank.
func (c *Comm) Rank() int { return c.local.rank }

// Size returns the number of processes in the local group.
func (c *Comm) Size() int { return c.local.Size() }

// Group returns the local group.
func (c *Comm) Group() *Group { return c.local }

// IsInter reports whether c is an intercommunicator.
func (c *Comm) IsInter() bool { return c.remote != c.local }

// RemoteGroup returns the other group of an intercommunicator.
func (c *Comm) RemoteGroup() (*Group, error) {
	if err := c.needInter(); err != nil {
		return nil, err
	}
	return c.remote, nil
}

// Context returns the number that all members know the communicator by.
func (c *Comm) Context() uint64 { return c.context }

// Name returns what SetName was last given. World and Self start with their C names.
func (c *Comm) Name() string { return c.name }

// SetName names the communicator in this process.
func (c *Comm) SetName(name string) { c.name = name }

// Attributes returns the values cached on the communicator.
func (c *Comm) Attributes() *Attributes { return &c.attributes }

// Compare says how alike two communicators are.
func (c *Comm) Compare(other *Comm) Comparison {
	switch {
	case c == other:
		return Identical
	case c.IsInter() != other.IsInter():
		return Unequal
	}
	return max(Congruent, c.local.Compare(other.local), c.remote.Compare(other.remote))
}

// Private returns a communicator of the same processes with a context of its own and nothing
// else of c's, for a window's or a file's traffic. It is collective, but sends nothing.
func (c *Comm) Private() *Comm {
	private := c.process.newIntercomm(c.local, c.remote, c.first, c.nextContext())
	if c.process.checker != nil {
		private.CheckedTeam().Private = true
	}
	return private
}

// Dup returns a communicator with c's groups, topology and error handler, the attributes that
// their keys choose to copy, and a context of its own. It is collective, but sends nothing.
func (c *Comm) Dup() (*Comm, error) { return c.DupWithInfo(nil) }

// DupWithInfo is Dup with hints for the new communicator.
func (c *Comm) DupWithInfo(hints *info.Info) (*Comm, error) {
	if err := c.checkRevoked(); err != nil {
		return nil, c.refuseSilently(err)
	}
	dup := c.child(c.local, c.remote, c.nextContext())
	dup.topology = c.topology
	dup.SetInfo(hints)
	if err := c.attributes.CopyTo(c, &dup.attributes); err != nil {
		dup.attributes.discard(dup)
		dup.release()
		return nil, err
	}
	return dup, nil
}

// Idup starts a DupWithInfo. Since that waits for nobody, the request is complete at once.
func (c *Comm) Idup(hints *info.Info) (*Comm, *Request, error) {
	dup, err := c.DupWithInfo(hints)
	if err != nil {
		return nil, nil, err
	}
	return dup, c.process.Completed(), nil
}

// Free deletes the attributes and gives up the communicator. Pending operations still complete.
// If an attribute refuses to be deleted, the communicator stays.
func (c *Comm) Free() error {
	if err := c.prepareToFree(); err != nil {
		return err
	}
	c.release()
	return nil
}

// Disconnect is Free, but returns only when all members have called it and what this one has
// sent has left.
func (c *Comm) Disconnect() error {
	if err := c.prepareToFree(); err != nil {
		return err
	}
	defer c.part()
	defer c.release()
	defer c.engine.Drain()
	return unlessRecovering(c.Barrier())
}

func (c *Comm) prepareToFree() error {
	switch {
	case c == c.process.world:
		return mpierr.Comm.New("MPI_COMM_WORLD cannot be freed")
	case c == c.process.self:
		return mpierr.Comm.New("MPI_COMM_SELF cannot be freed")
	case c.freed:
		return c.CheckLive()
	}
	c.freed = true // also to the callbacks
	err := c.attributes.Clear(c)
	c.freed = err == nil
	return err
}

// release is the end of every communicator.
func (c *Comm) release() {
	c.releaseCollectives()
	delete(c.process.requests.buffers, c) // its messages are copies, and still leave
	delete(c.process.comms, c.context)
	c.bond(-1)
	c.process.survival.Release(c.context)
	if c.process.countsLeaks() {
		c.process.checker.Freed(c)
	}
}

func (c *Comm) needIntra() error {
	if c.IsInter() {
		return mpierr.Comm.New("this call does not take an intercommunicator; MPI_Intercomm_merge makes one group of its two")
	}
	return nil
}

func (c *Comm) needInter() error {
	if !c.IsInter() {
		return mpierr.Comm.New("this call takes only an intercommunicator")
	}
	return nil
}

// nextContext returns a context that every member derives alike, with no round of agreement.
func (c *Comm) nextContext() uint64 {
	if c.process.checker != nil {
		c.CheckedTeam().Derives()
	}
	c.derived++
	return contextid.Derive(c.context, c.derived)
}
