package provider

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

// An Adapter is a card of a fabric: InfiniBand, RoCE, EFA, Omni-Path or Slingshot.
type Adapter struct {
	Name       string
	Interfaces []string // its names as a network interface, such as ib0
	Down       bool     // none of its ports is active
	Ethernet   bool
	Rate       float64 // in Gb/s; 0 if unknown

	sys  fs.FS
	node string // its NUMA node; "-1" or "" if unknown
}

func readAll(sys fs.FS, pattern string) (texts []string) {
	names, _ := fs.Glob(sys, pattern)
	for _, name := range names {
		if data, err := fs.ReadFile(sys, name); err == nil {
			texts = append(texts, strings.TrimSpace(string(data)))
		}
	}
	return texts
}

// Adapters returns the adapters that a host's /sys lists.
func Adapters(sys fs.FS) (adapters []Adapter) {
	verbs, _ := fs.Glob(sys, "class/infiniband/*")
	slingshot, _ := fs.Glob(sys, "class/cxi/*")
	for _, folder := range append(verbs, slingshot...) {
		states := readAll(sys, folder+"/ports/*/state")
		a := Adapter{
			Name: path.Base(folder), Interfaces: readAll(sys, folder+"/ports/*/gid_attrs/ndevs/0"),
			Down:     len(states) > 0 && !slices.Contains(states, "4: ACTIVE"),
			Ethernet: slices.Contains(readAll(sys, folder+"/ports/*/link_layer"), "Ethernet"),
			sys:      sys, node: strings.Join(readAll(sys, folder+"/device/numa_node"), ""),
		}
		interfaces, _ := fs.ReadDir(sys, folder+"/device/net")
		for _, entry := range interfaces {
			a.Interfaces = append(a.Interfaces, entry.Name())
		}
		for _, text := range readAll(sys, folder+"/ports/*/rate") {
			var rate float64
			fmt.Sscan(text, &rate)
			a.Rate = max(a.Rate, rate)
		}
		adapters = append(adapters, a)
	}
	return adapters
}

// String returns the name, and says if the adapter is down.
func (a Adapter) String() string {
	if a.Down {
		return a.Name + " (port down)"
	}
	return a.Name
}

// Serves reports whether a domain of libfabric, such as mlx5_0, mlx5_0-dgram or ib0, is on this adapter.
func (a Adapter) Serves(domain string) bool {
	return domain == a.Name || strings.HasPrefix(domain, a.Name+"-") || slices.Contains(a.Interfaces, domain)
}

// Match reports whether the user has named or excluded an adapter, by any of its names or by its address.
func (c Interfaces) Match(a Adapter, address netip.Addr) (named, excluded bool) {
	for _, name := range append([]string{a.Name}, a.Interfaces...) {
		named = named || firstMatch(c.include, name, address) >= 0
		excluded = excluded || firstMatch(c.exclude, name, address) >= 0
	}
	return named && !excluded, excluded
}

// Fastest returns the adapters that are likely to be on the fabric that is meant for messages, and not on one
// for storage or logins: InfiniBand before Ethernet, and then those of the highest rate.
func Fastest(adapters []Adapter) []Adapter {
	if slices.ContainsFunc(adapters, func(a Adapter) bool { return !a.Ethernet }) {
		adapters = slices.DeleteFunc(slices.Clone(adapters), func(a Adapter) bool { return a.Ethernet })
	}
	best := slices.MaxFunc(adapters, func(a, b Adapter) int { return cmp.Compare(a.Rate, b.Rate) })
	return slices.DeleteFunc(slices.Clone(adapters), func(a Adapter) bool { return a.Rate < best.Rate })
}

// nodeOf returns the name of a CPU's NUMA node, such as "node1", or "".
func nodeOf(sys fs.FS, cpu int) string {
	if found, _ := fs.Glob(sys, fmt.Sprintf("devices/system/cpu/cpu%d/node*", cpu)); len(found) == 1 {
		return path.Base(found[0])
	}
	return ""
}

// distance returns how far a NUMA node is from the adapter, in the firmware's units, or 0 if that is unknown.
func (a Adapter) distance(node string) int {
	const folder = "devices/system/node/"
	nodes, _ := fs.Glob(a.sys, folder+"node[0-9]*")
	slices.SortStableFunc(nodes, func(a, b string) int { return len(a) - len(b) }) // node10 after node9
	distances := strings.Fields(strings.Join(readAll(a.sys, folder+"node"+a.node+"/distance"), ""))
	at := slices.Index(nodes, folder+node)
	if at < 0 || at >= len(distances) {
		return 0
	}
	distance, _ := strconv.Atoi(distances[at])
	return distance
}

// AssignAdapter returns the adapter for the last of a host's ranks, given a CPU of each, or -1 for a rank that is not
// bound. Each rank in turn takes, of the adapters nearest to it, the one that has the fewest ranks so far.
func AssignAdapter(adapters []Adapter, cpus []int) Adapter {
	ranks, distances, taken := make([]int, len(adapters)), map[string][]int{}, 0
	for _, cpu := range cpus {
		node := nodeOf(adapters[0].sys, cpu)
		if distances[node] == nil {
			for _, a := range adapters {
				distances[node] = append(distances[node], a.distance(node))
			}
		}
		taken = 0
		for i, distance := range distances[node] {
			if cmp.Or(distance-distances[node][taken], ranks[i]-ranks[taken]) < 0 {
				taken = i
			}
		}
		ranks[taken]++
	}
	return adapters[taken]
}
