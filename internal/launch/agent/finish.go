package agent

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/launch/wire"
	"mpigo/internal/procfs"
)

// stragglerPatience is for what the ranks left running, such as a filter on their output.
const stragglerPatience = 2 * time.Second

// finish ends the agent, and what the ranks have left.
func (a *agent) finish(how wire.Outcome) {
	if how == wire.Terminated {
		a.awaitPrograms()
	}
	if how != wire.Stopped {
		a.awaitOutput()
	}
	a.mu.Lock()
	sweep(func(t procfs.Process) bool { return how == wire.Succeeded && a.detached(t) })
	for _, p := range a.processes {
		p.drain()
	}
	a.link.Send(wire.Message{Kind: wire.Finished})
	os.Exit(0)
}

// awaitPrograms waits for programs that handle SIGTERM behind a script that has died of it.
func (a *agent) awaitPrograms() {
	a.mu.Lock()
	defer a.mu.Unlock()
	waiting := slices.Collect(maps.Values(a.processes))
	for !a.killed {
		waiting = slices.DeleteFunc(waiting, func(p *process) bool { return unix.Kill(-p.pid, 0) != nil && !p.member.Alive() })
		if len(waiting) == 0 {
			return
		}
		a.mu.Unlock()
		time.Sleep(20 * time.Millisecond)
		a.mu.Lock()
	}
}

func (a *agent) awaitOutput() {
	closed := make(chan struct{})
	go func() {
		a.streams.Wait()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(stragglerPatience):
	}
}

// detached reports whether a process has left the job: for a session of its own, or by writing elsewhere, as under nohup.
func (a *agent) detached(t procfs.Process) bool {
	if session, _ := unix.Getsid(0); t.Session != session {
		return true
	}
	for _, fd := range []int{1, 2} {
		var file unix.Stat_t
		if unix.Stat(fmt.Sprintf("/proc/%d/fd/%d", t.PID, fd), &file) != nil || file.Mode&unix.S_IFMT != unix.S_IFIFO {
			continue
		}
		for _, p := range a.processes {
			if file.Ino == p.inodes[outputChannel] || file.Ino == p.inodes[errorChannel] {
				return false
			}
		}
	}
	return true
}

// abandon ends everything, since mpiexec is gone.
func (a *agent) abandon() {
	time.AfterFunc(10*time.Second, func() { os.Exit(1) }) // finish may be stuck writing to it
	a.signal(wire.All, unix.SIGKILL)
	a.mu.Lock()
	Sweep(-1)
	os.Exit(1)
}
