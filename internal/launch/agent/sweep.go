package agent

import (
	"os"

	"golang.org/x/sys/unix"

	"mpigo/internal/procfs"
)

// Sweep kills this process's children, except those in one session, until there are none. A
// subreaper inherits their children in turn, and so ends all its descendants. Nobody else may
// reap meanwhile: that is what keeps a number from passing to a stranger.
func Sweep(sparedSession int) {
	sweep(func(t procfs.Process) bool { return t.Session == sparedSession })
}

func sweep(spared func(procfs.Process) bool) {
	var info unix.Siginfo
	for unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) != unix.ECHILD {
		var killed []int
		for _, child := range children() {
			if !spared(child) && unix.Kill(child.PID, unix.SIGKILL) == nil {
				killed = append(killed, child.PID)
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

func children() (found []procfs.Process) {
	for _, pid := range procfs.PIDs() {
		if p := procfs.Read(pid); p.Parent == os.Getpid() {
			found = append(found, p)
		}
	}
	return found
}
