package coll

import "slices"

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
	m, index := &hostMap{consecutive: true}, map[int]int{}
	for rank := range members.Size() {
		i, known := index[members.Host(rank)]
		if !known {
			i, m.hosts = len(m.hosts), append(m.hosts, nil)
			index[members.Host(rank)] = i
		}
		m.hosts[i], m.consecutive = append(m.hosts[i], rank), m.consecutive && i == len(m.hosts)-1
	}
	return m
}

// composes reports whether a call should cross the network once a host rather than once a rank.
func (t *Team) composes(c *Call) bool {
	if c.Kind != Barrier && c.Kind != Bcast && c.Kind != Reduce && c.Kind != Allreduce {
		return false
	}
	m := t.hostMap()
	return 1 < len(m.hosts) && len(m.hosts) < t.size && (m.consecutive || c.Op == nil || c.Op.Commutes())
}

// among returns a planner for some of the team's ranks. Its rank is -1 if this one is not among them.
func (p planner) among(ranks []int) planner {
	return planner{plan: p.plan, rank: slices.Index(ranks, p.rank), size: len(ranks), ranks: ranks}
}

// byHost runs a tree within each host, and the plan's algorithm among one leader of each.
// The root leads its own host.
func (p planner) byHost(m *hostMap, in, out span) {
	var within planner
	var leaders []int
	var leader, root int
	for i, ranks := range m.hosts {
		head := max(0, slices.Index(ranks, p.key.root))
		if leaders = append(leaders, ranks[head]); ranks[head] == p.key.root {
			root = i
		}
		if slices.Contains(ranks, p.rank) {
			within, leader = p.among(ranks), head
		}
	}
	between, kind := p.among(leaders), p.key.kind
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
