package engine

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// A systemSleeper sleeps in ppoll, where the Go scheduler knows that it does.
type systemSleeper struct {
	alarm int // an eventfd
	polls []unix.PollFd
}

func newSystemSleeper() (*systemSleeper, error) {
	alarm, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("creating an eventfd: %w", err)
	}
	return &systemSleeper{alarm: alarm}, nil
}

func (s *systemSleeper) close() error { return unix.Close(s.alarm) }

func (s *systemSleeper) Yield() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

func (s *systemSleeper) Wake() { unix.Write(s.alarm, []byte{1, 0, 0, 0, 0, 0, 0, 0}) }

func (s *systemSleeper) Sleep(fds []int, readable []bool, limit time.Duration) {
	s.polls = append(s.polls[:0], unix.PollFd{Fd: int32(s.alarm), Events: unix.POLLIN})
	for _, fd := range fds {
		s.polls = append(s.polls, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	timeout := unix.NsecToTimespec(int64(limit))
	unix.Ppoll(s.polls, &timeout, nil) // a signal only makes the caller look again
	if s.polls[0].Revents != 0 {
		var count [8]byte
		unix.Read(s.alarm, count[:])
	}
	for i := range fds {
		readable[i] = s.polls[1+i].Revents != 0
	}
}
