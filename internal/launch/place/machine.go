package place

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const maxCPUs = 1024 // what a unix.CPUSet holds

// A Machine is the part of a host that a job may use.
type Machine struct {
	CPUs []int // ascending
	Root fs.FS // has sys/ and proc/
}

// ThisMachine returns the CPUs that the calling thread may run on.
func ThisMachine() Machine {
	m := Machine{Root: os.DirFS("/")}
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) == nil {
		for cpu := range maxCPUs {
			if set.IsSet(cpu) {
				m.CPUs = append(m.CPUs, cpu)
			}
		}
	}
	return m
}

func (m Machine) read(name string) string {
	data, _ := fs.ReadFile(m.Root, name)
	return strings.Trim(string(data), " \n\x00") // some kernels end a list of CPUs with a NUL
}

// Capacity returns how many ranks can run at once: the CPUs, or fewer under a control group's quota.
func (m Machine) Capacity() int {
	capacity := len(m.CPUs)
	for line := range strings.SplitSeq(m.read("proc/self/cgroup"), "\n") {
		fields := strings.SplitN(line, ":", 3)
		if len(fields) < 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), "cpu") {
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			var limit string
			dir := path.Join("sys/fs/cgroup", fields[1], group)
			if fields[1] == "" {
				limit = m.read(dir + "/cpu.max")
			} else {
				limit = m.read(dir+"/cpu.cfs_quota_us") + " " + m.read(dir+"/cpu.cfs_period_us")
			}
			var quota, period int
			fmt.Sscan(limit, &quota, &period)
			if quota > 0 && period > 0 {
				capacity = min(capacity, max(1, quota/period))
			}
			if group == "/" {
				break
			}
		}
	}
	return capacity
}

// ParseCPUs reads a list such as "0,2,4-7". It returns nil for anything else.
func ParseCPUs(list string) (cpus []int) {
	for span := range strings.SplitSeq(list, ",") {
		first, last, ok := ParseSpan(span)
		if !ok || last >= maxCPUs {
			return nil
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// FormatCPUs writes an ascending list as ParseCPUs reads it.
func FormatCPUs(cpus []int) string {
	var spans []string
	for len(cpus) > 0 {
		n, span := 1, strconv.Itoa(cpus[0])
		for n < len(cpus) && cpus[n] == cpus[0]+n {
			n++
		}
		if n > 1 {
			span += "-" + strconv.Itoa(cpus[n-1])
		}
		spans = append(spans, span)
		cpus = cpus[n:]
	}
	return strings.Join(spans, ",")
}
