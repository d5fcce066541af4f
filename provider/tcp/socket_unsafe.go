package tcp

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// These calls never block, so they need not tell the Go scheduler, which would cost as much again.

// send writes first and then second, and returns 0 if the socket is full or still connecting.
func send(fd int, first, second []byte) (int, error) {
	var n uintptr
	var errno unix.Errno
	if len(second) == 0 {
		n, _, errno = unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd),
			uintptr(unsafe.Pointer(unsafe.SliceData(first))), uintptr(len(first)), unix.MSG_NOSIGNAL, 0, 0)
	} else {
		parts := [2]unix.Iovec{{Base: unsafe.SliceData(first)}, {Base: unsafe.SliceData(second)}}
		parts[0].SetLen(len(first))
		parts[1].SetLen(len(second))
		message := unix.Msghdr{Iov: &parts[0], Iovlen: 2}
		n, _, errno = unix.RawSyscall(unix.SYS_SENDMSG, uintptr(fd), uintptr(unsafe.Pointer(&message)), unix.MSG_NOSIGNAL)
	}
	return outcome(n, errno)
}

// receive returns 0 if nothing has arrived, and errClosed if nothing will.
func receive(fd int, into []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd),
		uintptr(unsafe.Pointer(unsafe.SliceData(into))), uintptr(len(into)), 0, 0, 0)
	if n == 0 && errno == 0 {
		return 0, errClosed
	}
	return outcome(n, errno)
}

func outcome(n uintptr, errno unix.Errno) (int, error) {
	switch errno {
	case 0:
		return int(n), nil
	case unix.EAGAIN, unix.EINTR:
		return 0, nil
	}
	return 0, errno
}

// epollNow returns how many events are ready.
func epollNow(epoll int, events []unix.EpollEvent) int {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(epoll), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}
