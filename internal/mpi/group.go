package mpi

import (
	"slices"

	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// Undefined is the rank of a process in a group that it is not in, and in general the
// answer where there is none.
const Undefined = -32766

// A Group is an ordered set of processes. It never changes.
type Group struct {
	process *Process
	session *Session // nil in the world model
	peers   []int32  // the engine's number for each rank
	rank    int
	ranks   map[int32]int32 // the inverse of peers, once it has been needed
}

func (p *Process) newGroup(peers []int32) *Group {
	return &Group{process: p, peers: peers, rank: searchRank(peers, int32(p.place.Rank))}
}

// derive returns a group of the same session as g.
func (g *Group) derive(peers []int32) *Group {
	if len(peers) == 0 {
		return g.process.EmptyGroup()
	}
	derived := g.process.newGroup(peers)
	derived.session = g.session
	return derived
}

func (p *Process) jobGroup() *Group { return p.newGroup(p.network.AllRanks()) }

func (p *Process) selfGroup() *Group { return p.newGroup([]int32{int32(p.place.Rank)}) }

// EmptyGroup returns the group with no members.
func (p *Process) EmptyGroup() *Group { return &p.nobody }

// Size returns the number of members.
func (g *Group) Size() int { return len(g.peers) }

// Rank returns this process's rank, or Undefined.
func (g *Group) Rank() int { return g.rank }

// Peer returns the process with this rank.
func (g *Group) Peer(rank int) *engine.Peer { return g.process.engine.Peer(int(g.peers[rank])) }

// Host returns the number of the host that a rank runs on.
func (g *Group) Host(rank int) int { return g.process.network.Host(int(g.peers[rank])) }

// rankOf returns a peer's rank, or Undefined.
func (g *Group) rankOf(peer int32) int {
	if int(peer) < len(g.peers) && g.peers[peer] == peer {
		return int(peer)
	}
	if len(g.peers) <= searchedGroup {
		return searchRank(g.peers, peer)
	}
	if g.ranks == nil {
		g.ranks = make(map[int32]int32, len(g.peers))
		for rank, peer := range g.peers {
			g.ranks[peer] = int32(rank)
		}
	}
	if rank, ok := g.ranks[peer]; ok {
		return int(rank)
	}
	return Undefined
}

// searchedGroup is the size up to which searching a group is faster than a map.
const searchedGroup = 32

func searchRank(peers []int32, peer int32) int {
	if rank := slices.Index(peers, peer); rank >= 0 {
		return rank
	}
	return Undefined
}

func (g *Group) has(peer int32) bool { return g.rankOf(peer) != Undefined }

// TranslateRanks returns, for each of these ranks in g, the same process's rank in other, or Undefined.
func (g *Group) TranslateRanks(ranks []int, other *Group) ([]int, error) {
	translated := make([]int, len(ranks))
	return translated, g.translate(translated, ranks, other)
}

func (g *Group) translate(translated, ranks []int, other *Group) error {
	for i, rank := range ranks {
		if rank == ProcNull {
			translated[i] = ProcNull
		} else if err := g.checkRank(rank); err != nil {
			return err
		} else {
			translated[i] = other.rankOf(g.peers[rank])
		}
	}
	return nil
}

// A Comparison says how alike two groups or communicators are.
type Comparison int

// The comparisons, from the most alike.
const (
	Identical Comparison = 201 + iota
	Congruent            // communicators that differ only in their contexts
	Similar              // the same members in another order
	Unequal
)

// Compare returns Identical, Similar or Unequal.
func (g *Group) Compare(other *Group) Comparison {
	switch {
	case g == other || slices.Equal(g.peers, other.peers):
		return Identical
	case g.Size() == other.Size() && g.within(other):
		return Similar
	}
	return Unequal
}

func (g *Group) within(other *Group) bool {
	return !slices.ContainsFunc(g.peers, func(peer int32) bool { return !other.has(peer) })
}

func (g *Group) checkRank(rank int) error {
	if rank < 0 || rank >= g.Size() {
		return g.raise(mpierr.Rank.New("rank %d is not in the group, which has %d members", rank, g.Size()))
	}
	return nil
}

// raise marks an error as one of the session that g came from, while that is open.
func (g *Group) raise(err error) error {
	if g.session == nil || g.session.closed.Load() {
		return err
	}
	return mpierr.On(g.session, err)
}
