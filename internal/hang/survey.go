package hang

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mpigo/internal/procfs"
	"mpigo/internal/symbol"
)

// Everybody stands in Survey for all processes of this user.
const Everybody = 0

// Survey reads the pages of a process of this host and of its descendants.
func Survey(ancestor int) (ranks []Rank) {
	all := ownProcesses()
	for pid, p := range all {
		if !all.descends(pid, ancestor) {
			continue
		}
		r, owner, err := readPage(findPage(pid))
		if err != nil || owner != pid && all.descends(pid, owner) && findPage(owner) != "" { // a rank's forked child
			continue
		}
		r.Stopped = p.Stopped
		for i := range r.Calls {
			r.Calls[i].Seconds = int(time.Now().Unix()) - r.Calls[i].Since
		}
		// A Fortran call's last step into C is ours, and tells nothing.
		r.Locate(symbol.ReadMap(pid))
		if strings.HasPrefix(filepath.Base(r.Latest.Site.Path), "libmpi") {
			r.Latest = Place{}
		}
		ranks = append(ranks, r)
	}
	return ranks
}

type processes map[int]procfs.Process

func ownProcesses() processes {
	all := processes{}
	for _, pid := range procfs.PIDs() {
		if Owns(pid) {
			all[pid] = procfs.Read(pid)
		}
	}
	return all
}

// Owns reports whether a process exists and is this user's.
func Owns(pid int) bool {
	info, err := os.Stat(fmt.Sprint("/proc/", pid))
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

func (all processes) descends(pid, ancestor int) bool {
	for range len(all) { // numbers are reused, so a listing may hold a loop
		if pid == ancestor || pid == Everybody {
			break
		}
		pid = all[pid].Parent
	}
	return pid == ancestor
}

func findPage(pid int) string { return procfs.FindOpenFile(pid, "/memfd:"+pageName+" (deleted)") }

// Descends reports whether a process of this user is another, or one of its descendants.
func Descends(pid, ancestor int) bool { return ownProcesses().descends(pid, ancestor) }
