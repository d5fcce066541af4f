package coll

import "slices"

// A scope says which ranks of a team a plan's algorithm runs among.
type scope uint8

const (
	allRanks     scope = iota
	byHost             // the hosts' leaders, with a tree within each host before and after
	betweenHosts       // the leaders, whose boards do the rest
	withinHost
)

// A hostMap says which ranks of a team run together.
type hostMap struct {
	hosts       [][]int // the ranks of each, in order of their lowest
	consecutive bool    // each host has one range of ranks
}

func (t *Team) hostMap() *hostMap {
	if t.hosts == nil {
		t.hosts = mapHosts(t.local)
	}
	return t.hosts
}

func mapHosts(members Members) *hostMap {
	hosts := RanksByHost(members)
	hasGaps := func(ranks []int) bool { return ranks[len(ranks)-1]-ranks[0] >= len(ranks) }
	return &hostMap{hosts: hosts, consecutive: !slices.ContainsFunc(hosts, hasGaps)}
}

// RanksByHost lists the ranks of each host in rising order, and the hosts in the order of their lowest ranks.
func RanksByHost(members Members) (hosts [][]int) {
	index := map[int]int{}
	for rank := range members.Size() {
		i, known := index[members.Host(rank)]
		if !known {
			i = len(hosts)
			hosts = append(hosts, nil)
			index[members.Host(rank)] = i
		}
		hosts[i] = append(hosts[i], rank)
	}
	return hosts
}

// of returns the ranks that share a rank's host.
func (m *hostMap) of(rank int) []int {
	return m.hosts[slices.IndexFunc(m.hosts, func(ranks []int) bool { return slices.Contains(ranks, rank) })]
}

// composes reports whether a call should cross the network once a host rather than once a rank.
func (t *Team) composes(c *Call) bool {
	if acrossHosts>>c.Kind&1 == 0 {
		return false
	}
	m := t.hostMap()
	return 1 < len(m.hosts) && len(m.hosts) < t.size && (m.consecutive || c.Op == nil || c.Op.Commutes())
}

// among returns a planner for some of the team's ranks. Its rank is -1 if this one is not among them.
func (p planner) among(ranks []int) planner {
	return planner{plan: p.plan, rank: slices.Index(ranks, p.rank), size: len(ranks), ranks: ranks}
}

// leaders returns a planner for one rank of each host, and the root's rank there. The root leads
// its own host, and the lowest rank any other.
func (p planner) leaders(m *hostMap) (between planner, root int) {
	var leaders []int
	for i, ranks := range m.hosts {
		leaders = append(leaders, ranks[0])
		if slices.Contains(ranks, p.key.root) {
			leaders[i], root = p.key.root, i
		}
	}
	return p.among(leaders), root
}

// byHost runs a tree within each host, and the plan's algorithm among the leaders.
func (p planner) byHost(m *hostMap, in, out span) {
	within, kind := p.among(m.of(p.rank)), p.key.kind
	leader := max(0, slices.Index(within.ranks, p.key.root))
	between, root := p.leaders(m)
	if kind == Barrier {
		within.binomialSignal(leader)
	} else if kind.reduces() && within.size > 1 {
		partial := out
		if kind == Reduce && between.rank >= 0 && between.rank != root {
			partial = p.allocate(in.count)
		}
		within.binomialReduce(in, partial, leader)
		in = partial
	}
	if between.rank >= 0 {
		between.intra(in, out, root)
	}
	if kind != Reduce {
		within.binomialBcast(out, leader)
	}
}
