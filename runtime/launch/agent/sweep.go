package agent

import (
	"bytes"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Sweep kills this process's children, except those in one session, until there are none. A
// subreaper inherits their children in turn, and so ends all its descendants. Nobody else may
// reap meanwhile: that is what keeps a number from passing to a stranger.
func Sweep(sparedSession int) {
	var info unix.Siginfo
	for unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) != unix.ECHILD {
		var killed []int
		for _, pid := range children(sparedSession) {
			if unix.Kill(pid, unix.SIGKILL) == nil {
				killed = append(killed, pid)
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

func children(sparedSession int) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var parent, group, session int
		fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group, &session)
		if parent == os.Getpid() && session != sparedSession {
			pids = append(pids, pid)
		}
	}
	return pids
}
