// Package shmem gives the ranks of a job on one host memory that they share, and doorbells
// with which they wake each other. Messages, collectives and windows all build on it.
//
// The host has one arena: a sparse, sealed memfd that every rank holds. Any rank carves a
// region from it and tells the others the offset, so no descriptor is passed after start-up,
// only touched pages cost memory, and nothing outlives the last rank.
//
//	offset 0           the next free offset, and the lists of freed regions
//	after those        128 bytes for each rank, its mailbox: asleep flag, process id, newest announcement, PID namespace
//	after those        regions, page-aligned
package shmem

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// LineSize is the size of a cache line.
const LineSize = 64

const (
	mailboxSize  = 2 * LineSize // processors fetch lines in pairs
	largestArena = 1 << 60
	mailboxesAt  = 2048
)

// A Host is one rank's access to the arena. Ranks are numbered within the host.
type Host struct {
	fd, rank, ranks int
	name            string // the stem of the ranks' socket names
	size            int64
	front           []byte // the allocator and the mailboxes
	bell            int    // this rank's doorbell socket

	small smallRegions

	listener  int
	admitting chan struct{} // closed when the goroutine that admits ranks has ended; nil if there is none
}

const arenaName = "mpigo"

// ArenaPath is the arena's among a process's mappings.
const ArenaPath = "/memfd:" + arenaName + " (deleted)"

func createArena() (fd int, err error) {
	fd, err = unix.MemfdCreate(arenaName, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return -1, fmt.Errorf("creating shared memory: %w", err)
	}
	size := uint64(largestArena)
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil {
		size = min(size, limit.Cur)
	}
	if err = unix.Ftruncate(fd, int64(size)); err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	}
	if err != nil {
		unix.Close(fd)
		return -1, fmt.Errorf("sizing shared memory: %w", err)
	}
	return fd, nil
}

// attach maps the front of the arena and opens this rank's doorbell.
func attach(fd int, name string, rank, ranks int) (*Host, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, err
	}
	h := &Host{fd: fd, rank: rank, ranks: ranks, name: name, size: stat.Size}
	front, err := h.mapPages(0, wholePages(mailboxesAt+mailboxSize*ranks))
	if err != nil {
		return nil, err
	}
	h.front = front.Bytes
	if err := h.openDoorbell(); err != nil {
		return nil, err
	}
	if unix.Stat("/proc/self/ns/pid", &stat) == nil {
		h.mailbox(rank).pids.Store(stat.Ino)
	}
	h.mailbox(rank).pid.Store(int64(os.Getpid()))
	return h, nil
}

// Rank returns this rank's number on the host.
func (h *Host) Rank() int { return h.rank }

// Ranks returns how many ranks share the arena.
func (h *Host) Ranks() int { return h.ranks }

// Descriptor returns the arena's file.
func (h *Host) Descriptor() int { return h.fd }

// Pid returns the process id of a rank that has attached.
func (h *Host) Pid(rank int) int { return int(h.mailbox(rank).pid.Load()) }

// Close leaves the arena. Regions that are still mapped stay valid.
func (h *Host) Close() {
	h.StopAdmitting()
	unix.Close(h.bell)
	unix.Close(h.fd)
	unix.Munmap(h.front)
}
