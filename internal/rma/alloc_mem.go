package rma

import (
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/shmem"
	"mpigo/runtime/info"
)

// AllocMem returns memory that stays in place until FreeMem. Where it can, it takes it from the
// host's shared memory, so that a window on it is reached by plain loads and stores.
// It honours the hint mpi_minimum_memory_alignment.
func AllocMem(p *mpi.Process, size int, hints *info.Info) (unsafe.Pointer, error) {
	if size < 0 {
		return nil, mpierr.Size.New("size %d is negative", size)
	}
	return heapOf(p).allocate(size, alignmentOf(hints))
}

// FreeMem gives back what AllocMem returned. Like C's free, it accepts nil.
func FreeMem(p *mpi.Process, base unsafe.Pointer) error {
	if base != nil && !heapOf(p).free(address(base)) {
		return mpierr.Base.New("%p did not come from MPI_Alloc_mem, or has been freed", base)
	}
	return nil
}

const (
	alignmentHint    = "mpi_minimum_memory_alignment"
	defaultAlignment = shmem.LineSize
)

// alignmentOf returns the alignment that hints ask for. Like any hint, a senseless one is ignored.
func alignmentOf(hints *info.Info) int {
	text, given := hints.Get(alignmentHint)
	if !given {
		return defaultAlignment
	}
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < defaultAlignment || n&(n-1) != 0 {
		return defaultAlignment
	}
	return n
}

// slackFor returns the most that must be skipped at the start of a mapping to reach an alignment.
func slackFor(alignment int) int { return max(0, alignment-os.Getpagesize()) }

// padding returns how many bytes of memory come before the first that has this alignment.
func padding(memory []byte, alignment int) int { return -int(shmem.Address(memory)) & (alignment - 1) }

// checkRoom refuses what malloc would. The arena is sparse, and would fail only when touched.
func checkRoom(size int) error {
	var system unix.Sysinfo_t
	if size <= 1<<20 || unix.Sysinfo(&system) != nil {
		return nil
	}
	if total := (system.Totalram + system.Totalswap) * uint64(system.Unit); uint64(size) > total {
		return mpierr.NoMem.New("%d bytes are more than this host's %d bytes of memory and swap", size, total)
	}
	return nil
}
