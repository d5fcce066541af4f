package agent

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A task is what the kernel tells of a process.
type task struct {
	pid, parent, group, session int
	zombie                      bool
	started                     string // tells it from a later process with its number
}

// inspect returns a task that is not alive if there is no such process.
func inspect(pid int) task {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 20 {
		return task{pid: pid, zombie: true}
	}
	t := task{pid: pid, zombie: fields[0] == "Z", started: fields[19]}
	fmt.Sscan(strings.Join(fields[1:4], " "), &t.parent, &t.group, &t.session)
	return t
}

func (t task) alive() bool {
	now := inspect(t.pid)
	return !now.zombie && now.started == t.started
}

// Sweep kills this process's children, except those in one session, until there are none. A
// subreaper inherits their children in turn, and so ends all its descendants. Nobody else may
// reap meanwhile: that is what keeps a number from passing to a stranger.
func Sweep(sparedSession int) { sweep(func(t task) bool { return t.session == sparedSession }) }

func sweep(spared func(task) bool) {
	var info unix.Siginfo
	for unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) != unix.ECHILD {
		var killed []int
		for _, child := range children() {
			if !spared(child) && unix.Kill(child.pid, unix.SIGKILL) == nil {
				killed = append(killed, child.pid)
			}
		}
		if len(killed) == 0 {
			return
		}
		for _, pid := range killed {
			unix.Wait4(pid, nil, 0, nil)
		}
	}
}

func children() (tasks []task) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if t := inspect(pid); t.parent == os.Getpid() {
			tasks = append(tasks, t)
		}
	}
	return tasks
}
