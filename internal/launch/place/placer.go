package place

import (
	"cmp"
	"fmt"
	"slices"
)

// A Part is one program of a job.
type Part struct {
	Ranks   int      // 0 means one for each slot
	Hosts   []Host   // default: the Placer's
	Threads int      // of each rank; 0 if unknown
	Binding *Binding // default: the policy's
}

// An Assignment is where one rank runs.
type Assignment struct {
	Part int
	Host string
	CPUs []int // ascending; nil until Bind
}

// A Placer applies a policy to hosts. Each host must have just one name.
type Placer struct {
	Policy
	Hosts   []Host
	Layouts map[string]Layout // of all hosts for AssignHosts if NeedsLayouts, and of those with ranks for Bind

	cycle *hostCycle // goes on where it stopped, for spawned ranks
}

// NeedsLayouts reports whether the hosts' layouts decide how many ranks each gets.
func (p *Placer) NeedsLayouts(parts []Part) bool {
	open := slices.ContainsFunc(parts, func(part Part) bool { return part.Ranks == 0 })
	return p.NoOversubscribe || p.PerHost == 0 && (p.Mapping.PerUnit > 0 || p.Mapping.Span || open && p.bySize())
}

// Slotted returns hosts with the slots that the policy gives them. With bySize, one whose slots
// were not given has as many as processes fit on it.
func (p *Placer) Slotted(hosts []Host, bySize bool) ([]Host, error) {
	var slotted []Host
	seen := map[string]bool{}
	for _, host := range hosts {
		l, replaced := p.Layouts[host.Name], p.PerHost > 0 || p.Mapping.PerUnit > 0
		if replaced && seen[host.Name] {
			continue
		}
		seen[host.Name] = true
		if l != nil {
			var err error
			l, err = p.usable(l, p.Binding)
			if err != nil {
				return nil, fmt.Errorf("on %s: %w", host.Name, err)
			}
		}
		switch {
		case p.PerHost > 0:
			host.Slots = p.PerHost
		case l == nil:
		case p.Mapping.PerUnit > 0:
			host.Slots = p.Mapping.PerUnit * len(l[p.Mapping.Level])
		case host.Uncounted && bySize && p.bySize():
			host.Slots = max(1, len(l[p.element()])/max(1, p.Mapping.Width))
		}
		slotted = append(slotted, host)
	}
	return slotted, nil
}

func (p *Placer) cycleOver(hosts []Host) *hostCycle {
	if p.Mapping.Span && p.Mapping.Level != Node && p.Mapping.PerUnit == 0 && p.PerHost == 0 {
		var units []Host
		for _, host := range hosts {
			if !slices.ContainsFunc(units, func(h Host) bool { return h.Name == host.Name }) {
				units = append(units, Host{Name: host.Name, Slots: max(1, len(p.Layouts[host.Name][p.Mapping.Level]))})
			}
		}
		hosts = units
	}
	return newHostCycle(hosts, p.Mapping.Level == Node)
}

// limits returns the most ranks that each host may get, for those that have a limit.
func (p *Placer) limits(hosts []Host) map[string]int {
	limits := map[string]int{}
	for _, host := range hosts {
		if p.NoOversubscribe {
			limits[host.Name] += host.Slots
		} else if host.Most > 0 {
			limits[host.Name] += host.Most
		}
	}
	return limits
}

// AssignHosts gives each process of the parts a host.
func (p *Placer) AssignHosts(parts []Part) (assignments []Assignment, err error) {
	sizes := map[string]int{}
	for number, part := range parts {
		hosts := part.Hosts
		if hosts == nil {
			hosts = p.Hosts
		}
		hosts, err = p.Slotted(hosts, part.Ranks == 0 || p.NoOversubscribe)
		if err != nil {
			return nil, err
		}
		cycle := p.cycle
		if part.Hosts != nil || cycle == nil {
			cycle = p.cycleOver(hosts)
		}
		if part.Hosts == nil {
			p.cycle = cycle
		}
		limits := p.limits(hosts)
		for range cmp.Or(part.Ranks, Slots(hosts)) {
			name, ok := cycle.Next(func(name string) bool { return limits[name] == 0 || sizes[name] < limits[name] })
			sizes[name]++
			switch {
			case !ok:
				return nil, fmt.Errorf("the hosts are full with %d ranks, by their max_slots or by --nooversubscribe", len(assignments))
			case sizes[name] > MaxHostRanks:
				return nil, fmt.Errorf("%s would get more than %d ranks, the most that a host can have", name, MaxHostRanks)
			case len(assignments) == MaxRanks:
				return nil, fmt.Errorf("a job can have at most %d ranks", MaxRanks)
			}
			assignments = append(assignments, Assignment{Part: number, Host: name})
		}
	}
	return assignments, nil
}

// Bind gives the processes, which have their hosts, their CPUs, and returns them in the order of their ranks.
func (p *Placer) Bind(parts []Part, assignments []Assignment) ([]Assignment, error) {
	if p.RankSlots != nil {
		return p.bindByFile(assignments)
	}
	var hosts []string
	members := map[string][]int{}
	for i, assignment := range assignments {
		if members[assignment.Host] == nil {
			hosts = append(hosts, assignment.Host)
		}
		members[assignment.Host] = append(members[assignment.Host], i)
	}
	ranked := make([]rankedAssignment, len(assignments))
	for number, host := range hosts {
		var threads []int
		for _, i := range members[host] {
			threads = append(threads, parts[assignments[i].Part].Threads)
		}
		positions := map[*Binding][]position{}
		turns := map[[2]int]int{}
		for local, i := range members[host] {
			assignment := assignments[i]
			binding := cmp.Or(parts[assignment.Part].Binding, &p.Binding)
			if positions[binding] == nil {
				var err error
				positions[binding], err = p.bind(p.Layouts[host], *binding, threads)
				if err != nil {
					return nil, fmt.Errorf("on %s: %w", host, err)
				}
			}
			assignment.CPUs = positions[binding][local].cpus
			unit := p.Layouts[host].indexOf(positions[binding][local].at, p.rankingLevel())
			ranked[i] = rankedAssignment{assignment, p.rankingKey(assignment.Part, number, unit, turns[[2]int{assignment.Part, unit}])}
			turns[[2]int{assignment.Part, unit}]++
		}
	}
	slices.SortStableFunc(ranked, func(a, b rankedAssignment) int { return slices.Compare(a.key, b.key) })
	bound := make([]Assignment, len(ranked))
	for i := range ranked {
		bound[i] = ranked[i].Assignment
	}
	return bound, nil
}

type rankedAssignment struct {
	Assignment
	key []int
}

func (p *Policy) rankingLevel() Level { return cmp.Or(p.Ranking.Level, p.Mapping.Level, Node) }

// rankingKey orders a process that is the turn'th of its program in a unit. The programs keep their order.
func (p *Policy) rankingKey(part, host, unit, turn int) []int {
	switch r := p.Ranking; {
	case r.Span || r.Level == Node:
		return []int{part, turn, host, unit}
	case r.Fill || p.Mapping.Fill && r == Ranking{}:
		return []int{part, host, unit}
	case r.Level != "":
		return []int{part, host, turn, unit}
	case r.ByHost:
		return []int{part, host}
	}
	return []int{part}
}

func (p *Placer) bindByFile(assignments []Assignment) ([]Assignment, error) {
	if len(assignments) > len(p.RankSlots) {
		return nil, fmt.Errorf("the rank file has no line for rank %d", len(p.RankSlots))
	}
	assignments = slices.Clone(assignments)
	for rank, assignment := range assignments {
		var err error
		assignments[rank].CPUs, err = p.RankSlots[rank].cpus(p.Layouts[assignment.Host], p.element())
		if err != nil {
			return nil, fmt.Errorf("the rank file, for rank %d on %s: %w", rank, assignment.Host, err)
		}
	}
	return assignments, nil
}
