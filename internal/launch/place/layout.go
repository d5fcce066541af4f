package place

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
)

// A Level is a kind of part of a host.
type Level string

// The levels.
const (
	HWThread Level = "hwthread"
	Core     Level = "core"
	L1Cache  Level = "l1cache"
	L2Cache  Level = "l2cache"
	L3Cache  Level = "l3cache"
	NUMA     Level = "numa"
	Socket   Level = "socket"
	Node     Level = "node"
)

// Levels lists them from the largest.
var Levels = []Level{Node, Socket, NUMA, L3Cache, L2Cache, L1Cache, Core, HWThread}

// A Layout divides the CPUs that a job may use on a host into the units of each level. Units that
// are part of one larger unit are adjacent, so a unit's index is what hwloc calls its logical number.
type Layout map[Level][][]int

// Layout reads the machine's layout at all levels.
func (m Machine) Layout() Layout { return m.layoutAt(Levels...) }

// layoutAt spares the reading of the levels that are not named. Cores and sockets must be.
func (m Machine) layoutAt(levels ...Level) Layout {
	l := Layout{Node: {m.CPUs}, HWThread: slices.Collect(slices.Chunk(m.CPUs, 1))}
	l[Socket] = m.divide("topology/core_siblings_list", l[Node])
	l[Core] = m.divide("topology/thread_siblings_list", l[HWThread])
	for _, level := range levels {
		switch level {
		case NUMA:
			l[level] = m.divide("node*/cpulist", l[Node])
		case L3Cache:
			l[level] = m.divide(m.cacheFile("3"), l[Socket])
		case L2Cache:
			l[level] = m.divide(m.cacheFile("2"), l[Core])
		case L1Cache:
			l[level] = m.divide(m.cacheFile("1"), l[Core])
		}
	}
	return l.sorted()
}

const cpuFolder = "sys/devices/system/cpu/cpu"

// cacheFile returns the file, under a CPU's folder, that lists who shares its cache of a level.
func (m Machine) cacheFile(level string) string {
	folders, _ := fs.Glob(m.Root, fmt.Sprint(cpuFolder, m.CPUs[0], "/cache/index*"))
	for _, folder := range folders {
		if m.read(folder+"/level") == level && m.read(folder+"/type") != "Instruction" {
			return "cache/" + path.Base(folder) + "/shared_cpu_list"
		}
	}
	return "none"
}

// divide groups the CPUs by a file in which each lists its siblings. Where the kernel lacks that, it returns otherwise.
func (m Machine) divide(file string, otherwise [][]int) (units [][]int) {
	free := setOf(m.CPUs)
	for _, cpu := range m.CPUs {
		if !free[cpu] {
			continue
		}
		names, _ := fs.Glob(m.Root, fmt.Sprint(cpuFolder, cpu, "/", file))
		if len(names) == 0 {
			return slices.Clone(otherwise)
		}
		var unit []int
		for _, sibling := range append([]int{cpu}, ParseCPUs(m.read(names[0]))...) {
			if free[sibling] {
				unit = append(unit, sibling)
				free[sibling] = false
			}
		}
		units = append(units, unit)
	}
	return units
}

// sorted orders each level's units by the first CPUs of the units that hold them, from the largest.
func (l Layout) sorted() Layout {
	levels := slices.DeleteFunc(slices.Clone(Levels), func(level Level) bool { return l[level] == nil })
	slices.SortStableFunc(levels, func(a, b Level) int { return cmp.Compare(len(l[a]), len(l[b])) })
	paths := map[int][]int{}
	for _, level := range levels {
		for _, unit := range l[level] {
			for _, cpu := range unit {
				paths[cpu] = append(paths[cpu], unit[0])
			}
		}
	}
	for _, units := range l {
		slices.SortFunc(units, func(a, b []int) int { return slices.Compare(paths[a[0]], paths[b[0]]) })
	}
	return l
}

func (l Layout) cpus() []int { return l[Node][0] }

// only returns the layout of some of the CPUs.
func (l Layout) only(keep func(cpu int) bool) Layout {
	part := maps.Clone(l)
	for level, units := range l {
		part[level] = nil
		for _, unit := range units {
			if kept := slices.DeleteFunc(slices.Clone(unit), func(cpu int) bool { return !keep(cpu) }); len(kept) > 0 {
				part[level] = append(part[level], kept)
			}
		}
	}
	return part
}

// within returns the units of a level that have some of these CPUs.
func (l Layout) within(cpus []int, level Level) (units [][]int) {
	inside := setOf(cpus)
	for _, unit := range l[level] {
		if slices.ContainsFunc(unit, func(cpu int) bool { return inside[cpu] }) {
			units = append(units, unit)
		}
	}
	return units
}

// indexOf returns which unit of a level holds a CPU.
func (l Layout) indexOf(cpu int, level Level) int {
	return slices.IndexFunc(l[level], func(unit []int) bool { return slices.Contains(unit, cpu) })
}

// pick returns the units with these indexes. The level names them in an error.
func pick(units [][]int, level Level, indexes []int) (picked [][]int, err error) {
	for _, i := range indexes {
		if i >= len(units) {
			return nil, fmt.Errorf("there is no %s %d: they count from 0, and the job may use %d", level, i, len(units))
		}
		picked = append(picked, units[i])
	}
	return picked, nil
}

// union returns the CPUs of some units, ascending.
func union(units [][]int) []int {
	cpus := slices.Concat(units...)
	slices.Sort(cpus)
	return slices.Compact(cpus)
}

func setOf(cpus []int) map[int]bool {
	set := make(map[int]bool, len(cpus))
	for _, cpu := range cpus {
		set[cpu] = true
	}
	return set
}
