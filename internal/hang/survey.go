package hang

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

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
		r.Stopped = p.stopped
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

type process struct {
	parent  int
	stopped bool
}

type processes map[int]process

func ownProcesses() processes {
	all := processes{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || !Owns(pid) {
			continue
		}
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		var state string
		var parent int
		fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent)
		all[pid] = process{parent, state == "T" || state == "t"}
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
		pid = all[pid].parent
	}
	return pid == ancestor
}

func findPage(pid int) string {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, path := range descriptors {
		if target, _ := os.Readlink(path); target == "/memfd:"+pageName+" (deleted)" {
			return path
		}
	}
	return ""
}

// Descends reports whether a process of this user is another, or one of its descendants.
func Descends(pid, ancestor int) bool { return ownProcesses().descends(pid, ancestor) }
