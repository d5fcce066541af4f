package place

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Share returns the default binding of a host's ranks, each of which has so many threads, or nil if they are to stay unbound.
func (m Machine) Share(ranks, threads int) [][]int {
	if ranks == 1 || ranks > len(m.CPUs) {
		return nil
	}
	return share(m.layoutAt(NUMA, L3Cache)[Core], slices.Repeat([]int{threads}, ranks))
}

// share divides cores among processes. Each gets one for each of its threads and an equal part of the rest, which leaves room for
// threads that we have not been told of. It returns nil if the threads would be cramped while cores are idle.
func share(cores [][]int, threads []int) [][]int {
	wants, total := make([]int, len(threads)), 0
	for i, n := range threads {
		wants[i] = max(1, n)
		total += wants[i]
	}
	n, spare := len(wants), len(cores)-total
	if spare < 0 {
		evenly := len(cores)%n == 0 && slices.Min(wants) == slices.Max(wants)
		if !evenly || total > len(slices.Concat(cores...)) {
			return nil
		}
		wants, spare = slices.Repeat([]int{len(cores) / n}, n), 0
	}
	shares, used := make([][]int, n), 0
	for i, want := range wants {
		first := used + i*(spare%n)/n
		width := want + spare/n
		shares[i] = union(cores[first : first+width])
		used += width
	}
	return shares
}

// usable returns the part of a host that the policy leaves to the job.
func (p *Policy) usable(l Layout, b Binding) (Layout, error) {
	if p.CPUSet != nil {
		listed, err := pick(l[p.element()], p.element(), p.CPUSet)
		if err != nil {
			return nil, err
		}
		allowed := setOf(union(listed))
		l = l.only(func(cpu int) bool { return allowed[cpu] })
	}
	excluded := setOf(b.Exclude)
	l = l.only(func(cpu int) bool { return !excluded[cpu] })
	if l[Node] == nil {
		return nil, errors.New("every CPU is excluded")
	}
	return l, nil
}

// A position is where a process is on its host.
type position struct {
	cpus []int
	at   int // a CPU that stands for it in the ranking, even if it is unbound
}

// bind positions a host's processes, which have these numbers of threads, in the mapping's order.
func (p *Policy) bind(whole Layout, b Binding, threads []int) ([]position, error) {
	l, err := p.usable(whole, b)
	if err != nil {
		return nil, err
	}
	if b.Listed {
		b.Sets, _ = pick(whole[p.element()], p.element(), p.CPUSet)
	}
	if b.Sets != nil {
		return bindToSets(l, b, len(threads))
	}
	if p.Mapping.Width > 0 && b.Level != Node {
		b.Level, b.Width = p.element(), p.Mapping.Width
	}
	b.Width = max(1, b.Width)
	homes := p.homes(l, b, len(threads))
	if b.Level == "" {
		return p.shareHomes(l, homes, threads), nil
	}
	positions := make([]position, len(threads))
	for _, h := range homes {
		units, elements := l.within(h.cpus, b.Level), l.within(h.cpus, p.element())
		if b.Order == Numbered {
			slices.SortFunc(units, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
		}
		for turn, i := range h.members {
			first := turn * b.Width
			if b.Order == Spread && len(h.members)*b.Width <= len(units) {
				first = turn * len(units) / len(h.members)
			}
			first %= len(units)
			cpus := union(slices.Concat(units[first:], units[:first])[:min(b.Width, len(units))])
			positions[i] = position{cpus, units[first][0]}
			if len(units) == 1 {
				positions[i].at = elements[turn%len(elements)][0]
			}
		}
	}
	return positions, nil
}

func bindToSets(l Layout, b Binding, processes int) ([]position, error) {
	sets := slices.DeleteFunc(slices.Clone(b.Sets), func(set []int) bool {
		return slices.ContainsFunc(set, func(cpu int) bool { return slices.Contains(b.Exclude, cpu) })
	})
	if len(sets) == 0 {
		return nil, errors.New("every CPU of the list is excluded")
	}
	positions, allowed := make([]position, processes), setOf(l.cpus())
	for i := range positions {
		set := sets[i%len(sets)]
		for _, cpu := range set {
			if !allowed[cpu] {
				return nil, fmt.Errorf("CPU %d is not among those that the job may use (%s)", cpu, FormatCPUs(l.cpus()))
			}
		}
		positions[i] = position{union([][]int{set}), set[0]}
	}
	return positions, nil
}

// A home is the part of a host that some processes are mapped to.
type home struct {
	cpus    []int
	members []int
}

// homes maps a host's processes. The host stays whole if the binding would overlap in a home and need not.
func (p *Policy) homes(l Layout, b Binding, processes int) []home {
	m := p.Mapping
	inBlocks := false
	if (m.Level == "" || m.Level == Node) && (b.Order == Bunch || b.Order == Scatter) {
		m.Level, inBlocks = Socket, b.Order == Bunch
	}
	var homes []home
	var room []int
	for units := range slices.Chunk(l[cmp.Or(m.Level, Node)], max(1, m.Stride)) {
		homes = append(homes, home{cpus: union(units)})
		room = append(room, len(l.within(union(units), p.element()))/max(1, m.Width))
	}
	next, free := 0, sum(room)
	for i := range processes {
		switch {
		case m.PerUnit > 0:
			next = i / m.PerUnit
		case inBlocks:
			next = i * len(homes) / processes
		case i < free: // homes may differ in size
			for len(homes[next%len(homes)].members) >= room[next%len(homes)] {
				next++
			}
		}
		h := &homes[next%len(homes)]
		h.members = append(h.members, i)
		next++
	}
	overlaps := slices.ContainsFunc(homes, func(h home) bool { return len(h.members)*b.Width > len(l.within(h.cpus, b.Level)) })
	if b.Width > 1 && overlaps && (processes*b.Width <= len(l[b.Level]) || free == 0) {
		return wholeHost(l, processes)
	}
	return homes
}

func wholeHost(l Layout, processes int) []home {
	h := home{cpus: l.cpus()}
	for i := range processes {
		h.members = append(h.members, i)
	}
	return []home{h}
}

// shareHomes is the binding that nobody has asked for, so it gives way to the processes' threads.
func (p *Policy) shareHomes(l Layout, homes []home, threads []int) []position {
	positions := make([]position, len(threads))
	var used [][]int
	for _, h := range homes {
		if len(h.members) == 0 {
			continue
		}
		var theirs []int
		for _, i := range h.members {
			theirs = append(theirs, threads[i])
		}
		shares, elements := share(l.within(h.cpus, Core), theirs), l.within(h.cpus, p.element())
		if p.Mapping.Level == HWThread || shares == nil && p.element() == HWThread {
			shares = share(elements, theirs)
		}
		for turn, i := range h.members {
			positions[i] = position{h.cpus, elements[turn%len(elements)][0]}
			if shares != nil && len(h.members) > 1 {
				positions[i] = position{shares[turn], shares[turn][0]}
			}
			used = append(used, positions[i].cpus)
		}
	}
	cramped, idle := false, len(l.within(union(used), Core)) < len(l[Core])
	for i, n := range threads {
		cramped = cramped || len(l.within(positions[i].cpus, Core)) < n && (idle || len(positions[i].cpus) < n)
	}
	if len(homes) > 1 && (cramped || len(threads) > len(l[p.element()])) {
		whole := *p
		whole.Mapping.Level = ""
		return whole.shareHomes(l, wholeHost(l, len(threads)), threads)
	}
	return positions
}

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}
