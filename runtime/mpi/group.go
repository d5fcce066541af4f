package mpi

import (
	"slices"

	"mpigo/runtime/engine"
)

// Undefined is the rank of a process in a group that it is not in, and in general the
// answer where there is none.
const Undefined = -32766

// A Group is an ordered set of processes. It never changes.
type Group struct {
	process *Process
	peers   []int32 // the engine's number for each rank
	rank    int
}

func (p *Process) newGroup(peers []int32) *Group {
	g := &Group{process: p, peers: peers, rank: slices.Index(peers, int32(p.place.Rank))}
	if g.rank < 0 {
		g.rank = Undefined
	}
	return g
}

func (p *Process) jobGroup() *Group {
	peers := make([]int32, p.place.Size)
	for rank := range peers {
		peers[rank] = int32(rank)
	}
	return p.newGroup(peers)
}

// EmptyGroup returns a group with no members.
func (p *Process) EmptyGroup() *Group { return &Group{process: p, rank: Undefined} }

// Size returns the number of members.
func (g *Group) Size() int { return len(g.peers) }

// Rank returns this process's rank, or Undefined.
func (g *Group) Rank() int { return g.rank }

// Peer returns the process with this rank.
func (g *Group) Peer(rank int) *engine.Peer { return g.process.engine.Peer(int(g.peers[rank])) }

// Host returns the number of the host that a rank runs on.
func (g *Group) Host(rank int) int { return g.process.place.Hosts[g.peers[rank]] }
