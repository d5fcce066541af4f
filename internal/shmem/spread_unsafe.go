package shmem

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Spreader deals the ranks of a crowded host out to its CPUs in turn, so that each has as many and
// neighbours can run at the same time. The kernel wakes ranks where it likes, and takes long to move one
// that keeps yielding. Binding would do too, but not for uneven work: while any rank sleeps, nobody is moved.
type Spreader struct {
	host     *Host
	home     int // this rank's CPU
	handoffs int
}

// NewSpreader returns nil unless the calling thread may use just as many CPUs as the host's ranks share.
func (h *Host) NewSpreader(cpus int) *Spreader {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil || allowed.Count() != cpus || cpus < 2 {
		return nil
	}
	return &Spreader{host: h, home: nthCPU(&allowed, h.rank%cpus)}
}

func nthCPU(set *unix.CPUSet, n int) int {
	for cpu := 0; ; cpu++ {
		if set.IsSet(cpu) {
			n--
			if n < 0 {
				return cpu
			}
		}
	}
}

// NoteHandoff is called after a yield in which another process ran. Now and then it takes the thread home.
func (s *Spreader) NoteHandoff() {
	s.handoffs++
	if s.handoffs%s.host.ranks == 0 && presentCPU() != s.home && s.host.allAwake() {
		moveTo(s.home)
	}
}

func (h *Host) allAwake() bool {
	for rank := range h.ranks {
		if h.mailbox(rank).asleep.Load() != 0 {
			return false
		}
	}
	return true
}

func presentCPU() int {
	var cpu uint32
	unix.RawSyscallNoError(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&cpu)), 0, 0)
	return int(cpu)
}

// moveTo leaves the calling thread as free to move on as it was, and heeds a program that has bound it.
func moveTo(cpu int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var was, there unix.CPUSet
	there.Set(cpu)
	if unix.SchedGetaffinity(0, &was) == nil && was.IsSet(cpu) && unix.SchedSetaffinity(0, &there) == nil {
		unix.SchedSetaffinity(0, &was)
	}
}
