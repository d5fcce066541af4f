package tcp

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These calls never block, so they need not tell the Go scheduler, which would cost as much again.

// send writes first and then second, and returns 0 if the socket is full or still connecting.
func send(fd int, first, second []byte) (int, error) {
	if len(second) == 0 {
		return sendWith(fd, first, 0)
	}
	parts := [2]unix.Iovec{{Base: unsafe.SliceData(first)}, {Base: unsafe.SliceData(second)}}
	parts[0].SetLen(len(first))
	parts[1].SetLen(len(second))
	message := unix.Msghdr{Iov: &parts[0], Iovlen: 2}
	n, _, errno := unix.RawSyscall(unix.SYS_SENDMSG, uintptr(fd), uintptr(unsafe.Pointer(&message)), unix.MSG_NOSIGNAL)
	return outcome(n, errno)
}

func sendWith(fd int, data []byte, flags uintptr) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd),
		uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), flags|unix.MSG_NOSIGNAL, 0, 0)
	return outcome(n, errno)
}

// vmsplice puts as many of data's pages into an empty pipe as fit.
func vmsplice(pipe int, data []byte) (int, error) {
	pages := unix.Iovec{Base: unsafe.SliceData(data)}
	pages.SetLen(len(data))
	n, _, errno := unix.RawSyscall6(unix.SYS_VMSPLICE, uintptr(pipe), uintptr(unsafe.Pointer(&pages)), 1, unix.SPLICE_F_NONBLOCK, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

var brokenPipe = unix.Sigset_t{Val: [16]uint64{1 << (unix.SIGPIPE - 1)}}

const kernelSetSize = 8

func brokenPipePending() bool {
	var pending unix.Sigset_t
	unix.RawSyscall(unix.SYS_RT_SIGPENDING, uintptr(unsafe.Pointer(&pending)), kernelSetSize, 0)
	return pending.Val[0]&brokenPipe.Val[0] != 0
}

// spliceQuietly moves bytes from a pipe into a socket. splice has no MSG_NOSIGNAL, so this keeps its SIGPIPE from the program.
func spliceQuietly(pipe, fd, size int) (int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before unix.Sigset_t
	unix.PthreadSigmask(unix.SIG_BLOCK, &brokenPipe, &before)
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	programsOwn := before.Val[0]&brokenPipe.Val[0] != 0 && brokenPipePending()
	n, _, errno := unix.RawSyscall6(unix.SYS_SPLICE, uintptr(pipe), 0, uintptr(fd), 0, uintptr(size), unix.SPLICE_F_NONBLOCK)
	if int(n) != size && errno != unix.EAGAIN && !programsOwn {
		unix.RawSyscall6(unix.SYS_RT_SIGTIMEDWAIT, uintptr(unsafe.Pointer(&brokenPipe)), 0, uintptr(unsafe.Pointer(new(unix.Timespec))), kernelSetSize, 0, 0)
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
