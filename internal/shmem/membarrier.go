package shmem

import (
	"sync"

	"golang.org/x/sys/unix"
)

// The commands of membarrier(2).
const fenceOwnThreads, registerForFences = 1 << 3, 1 << 4

func membarrier(command uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return errno == 0
}

// CanFenceThreads reports whether the kernel offers FenceThreads. The first call may take milliseconds.
var CanFenceThreads = sync.OnceValue(func() bool { return membarrier(registerForFences) })

// FenceThreads has every thread of the process pass a full fence. It is the slow side of a handshake
// whose fast side is a Publish followed by a load.
func FenceThreads() { membarrier(fenceOwnThreads) }
