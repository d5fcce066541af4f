// Package procfs reads what /proc tells of this host's processes. One that has gone, or may not be read, tells nothing.
package procfs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A Process is the state of one at the moment that it was read.
type Process struct {
	PID, Parent, Group, Session int
	Stopped                     bool   // by a signal or a debugger
	Ended                       bool   // it is a zombie, or there is no such process
	started                     string // tells it from a later process with its number
}

// Read returns the state of a process.
func Read(pid int) Process {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])) // its name may hold anything
	if len(fields) < 20 {
		return Process{PID: pid, Ended: true}
	}
	p := Process{PID: pid, Stopped: fields[0] == "T" || fields[0] == "t", Ended: fields[0] == "Z", started: fields[19]}
	fmt.Sscan(strings.Join(fields[1:4], " "), &p.Parent, &p.Group, &p.Session)
	return p
}

// Alive reports whether the same process still runs.
func (p Process) Alive() bool {
	now := Read(p.PID)
	return !now.Ended && now.started == p.started
}

// PIDs returns the numbers of all processes.
func PIDs() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Environ returns the environment that a process was started with.
func Environ(pid int) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return strings.Split(string(data), "\x00")
}

// FindOpenFile returns a path that opens one of a process's files, whose name starts with prefix; or "".
func FindOpenFile(pid int, prefix string) string {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, path := range descriptors {
		if name, _ := os.Readlink(path); strings.HasPrefix(name, prefix) {
			return path
		}
	}
	return ""
}
