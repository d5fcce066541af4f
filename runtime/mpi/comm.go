package mpi

import (
	"mpigo/runtime/coll"
	"mpigo/runtime/engine"
	"mpigo/runtime/mpierr"
)

// A Comm is a communicator.
type Comm struct {
	mpierr.Handled

	process *Process
	engine  *engine.Engine
	context uint64
	local   *Group
	remote  *Group // whom messages address: local, unless this is an intercommunicator
	team    coll.Team
	derived uint64 // how many contexts have been derived from this one
}

// A context is 64 bits. The lowest two keep a communicator's kinds of traffic apart.
const (
	collectiveTraffic = 1
	trafficBits       = 2

	worldContext = 1 << trafficBits
	selfContext  = 2 << trafficBits
)

func (p *Process) newComm(group *Group, context uint64) *Comm {
	return &Comm{process: p, engine: p.engine, context: context, local: group, remote: group,
		team: coll.Team{Engine: p.engine, Settings: p.settings, Shared: p.shared,
			Context: context | collectiveTraffic, Members: group, Rank: group.rank}}
}

// nextContext returns a context that every member derives alike, with no round of agreement.
// It is a 62-bit hash: among a million communicators, two collide once in ten million jobs.
func (c *Comm) nextContext() uint64 {
	c.derived++
	return scramble(scramble(c.context)+c.derived) << trafficBits
}

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Process returns the process that the communicator belongs to.
func (c *Comm) Process() *Process { return c.process }

// Rank returns this process's rank.
func (c *Comm) Rank() int { return c.local.rank }

// Size returns the number of processes in the local group.
func (c *Comm) Size() int { return c.local.Size() }

// Group returns the local group.
func (c *Comm) Group() *Group { return c.local }

// IsInter reports whether c is an intercommunicator.
func (c *Comm) IsInter() bool { return c.remote != c.local }

// Context returns the number that all members know the communicator by.
func (c *Comm) Context() uint64 { return c.context }

// Private returns a communicator of the same processes with a context of its own and nothing
// else of c's, for a window's or a file's traffic. It is collective, but sends nothing.
func (c *Comm) Private() *Comm { return c.process.newComm(c.local, c.nextContext()) }
