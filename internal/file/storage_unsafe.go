package file

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// longestCall is well below what Linux moves in one system call.
const longestCall = 1 << 30

// moveAtOnce tries the usual access, one system call that moves all, and otherwise leaves it to be made again with care.
// It is flat, because the processor has forgotten every caller's return address after the call.
func (s *storage) moveAtOnce(d direction, data []byte, position int) bool {
	if s.pipe || s.nfs || len(data) > longestCall {
		return false
	}
	number := uintptr(unix.SYS_PREAD64)
	if d == writing {
		number = unix.SYS_PWRITE64
	}
	pass := s.gate.StepOut()
	moved, _, _ := syscall.Syscall6(number, uintptr(s.fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), uintptr(position), 0, 0)
	s.gate.Return(pass)
	s.dirty = s.dirty || d == writing
	return int(moved) == len(data)
}
