package mpi

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/runtime/info"
)

// A resource is a type of hardware, named as hwloc does and the standard recommends.
type resource struct {
	name    string
	aliases []string
	// sharers returns the list of the CPUs in the instance that holds a CPU, or "" if there is no such hardware.
	sharers func(cpu cpuDirectory) string
}

const resourceScheme = "hwloc://"

// resources go from the largest to the smallest.
var resources = [...]resource{
	{"Machine", []string{"node"}, func(cpuDirectory) string { return "0-" + strconv.Itoa(maxCPUs) }},
	{"Package", []string{"socket"}, func(cpu cpuDirectory) string { return cpu.read("topology/core_siblings_list") }},
	{"NUMANode", []string{"numa"}, cpuDirectory.memorySharers},
	{"L3Cache", nil, func(cpu cpuDirectory) string { return cpu.cacheSharers("3") }},
	{"L2Cache", nil, func(cpu cpuDirectory) string { return cpu.cacheSharers("2") }},
	{"L1Cache", []string{"L1dCache"}, func(cpu cpuDirectory) string { return cpu.cacheSharers("1") }},
	{"Core", nil, func(cpu cpuDirectory) string { return cpu.read("topology/thread_siblings_list") }},
	{"PU", []string{"hwthread"}, func(cpu cpuDirectory) string { return cpu.number }},
}

// resourceNamed returns a resource's position in resources, or -1. The scheme is optional.
func resourceNamed(name string) int {
	name = strings.TrimPrefix(strings.TrimSpace(name), resourceScheme)
	same := func(known string) bool { return strings.EqualFold(known, name) }
	return slices.IndexFunc(resources[:], func(r resource) bool { return same(r.name) || slices.ContainsFunc(r.aliases, same) })
}

// A cpuDirectory is what sysfs says of one CPU.
type cpuDirectory struct {
	cpus   fs.FS
	number string
}

func (d cpuDirectory) read(name string) string {
	text, _ := fs.ReadFile(d.cpus, "cpu"+d.number+"/"+name)
	return strings.TrimSpace(string(text))
}

func (d cpuDirectory) memorySharers() string {
	entries, _ := fs.ReadDir(d.cpus, "cpu"+d.number)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "node") {
			return d.read(entry.Name() + "/cpulist")
		}
	}
	return ""
}

func (d cpuDirectory) cacheSharers(level string) string {
	for i := 0; ; i++ {
		cache := "cache/index" + strconv.Itoa(i) + "/"
		switch found := d.read(cache + "level"); {
		case found == "":
			return ""
		case found == level && d.read(cache+"type") != "Instruction":
			return d.read(cache + "shared_cpu_list")
		}
	}
}

// A binding is the CPUs that a process may run on, in rising order.
type binding struct {
	cpus    fs.FS
	allowed []int
}

const maxCPUs = 1024 // in a unix.CPUSet

func currentBinding() binding {
	b := binding{cpus: os.DirFS("/sys/devices/system/cpu")}
	var set unix.CPUSet
	unix.SchedGetaffinity(0, &set) // if it fails, nothing is known of the hardware
	for cpu := range maxCPUs {
		if set.IsSet(cpu) {
			b.allowed = append(b.allowed, cpu)
		}
	}
	return b
}

// instance returns the lowest CPU of the one instance of a resource that the process is confined
// to, or Undefined; and whether the host has such hardware.
func (b binding) instance(r resource) (lowest int, exists bool) {
	if len(b.allowed) == 0 {
		return Undefined, false
	}
	list := r.sharers(cpuDirectory{b.cpus, strconv.Itoa(b.allowed[0])})
	if list == "" {
		return Undefined, false
	}
	outside := slices.Clone(b.allowed)
	lowest = maxCPUs
	for span := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		lowest = min(lowest, first)
		outside = slices.DeleteFunc(outside, func(cpu int) bool { return cpu >= first && cpu <= max(first, last) })
	}
	if len(outside) > 0 {
		return Undefined, true
	}
	return lowest, true
}

// boundDomain returns the lowest CPU of the last-level cache, or else of the socket, that the process is confined to; or Undefined.
func boundDomain() int {
	b := currentBinding()
	if cache, _ := b.instance(resources[resourceNamed("L3Cache")]); cache != Undefined {
		return cache
	}
	socket, _ := b.instance(resources[resourceNamed("Package")])
	return socket
}

// HardwareInfo returns a key for each type of hardware that this host has, which is "true" if
// the calling thread is confined to one instance of it.
func HardwareInfo() *info.Info {
	described, b := info.New(), currentBinding()
	for _, r := range resources {
		if instance, exists := b.instance(r); exists {
			described.Set(resourceScheme+r.name, strconv.FormatBool(instance != Undefined))
		}
	}
	return described
}
