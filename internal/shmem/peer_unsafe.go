package shmem

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Address returns where b lies, for another rank's ReadPeer or WritePeer.
// The memory must not be on a goroutine's stack.
func Address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// ReadPeer has the kernel copy from another rank's private memory. Containers often forbid it.
func (h *Host) ReadPeer(rank int, address uint64, into []byte) error {
	return h.kernelCopy(unix.SYS_PROCESS_VM_READV, rank, address, into)
}

// WritePeer has the kernel copy into another rank's private memory. Containers often forbid it.
func (h *Host) WritePeer(rank int, address uint64, from []byte) error {
	return h.kernelCopy(unix.SYS_PROCESS_VM_WRITEV, rank, address, from)
}

var errForeignPid = errors.New("the rank may be in another PID namespace, so its process id could name a stranger here")

func (h *Host) kernelCopy(call uintptr, rank int, address uint64, local []byte) error {
	if pids := h.mailbox(rank).pids.Load(); pids == 0 || pids != h.mailbox(h.rank).pids.Load() {
		return errForeignPid
	}
	for len(local) > 0 {
		here := unix.Iovec{Base: &local[0], Len: uint64(len(local))}
		there := unix.RemoteIovec{Base: uintptr(address), Len: len(local)}
		n, _, errno := unix.RawSyscall6(call, uintptr(h.Pid(rank)),
			uintptr(unsafe.Pointer(&here)), 1, uintptr(unsafe.Pointer(&there)), 1, 0)
		if errno != 0 {
			return errno
		}
		local, address = local[n:], address+uint64(n)
	}
	return nil
}
