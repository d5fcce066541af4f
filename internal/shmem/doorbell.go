package shmem

import (
	"fmt"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A mailbox is a rank's record in the arena. Its owner writes pids and then pid, once, so a rank that sees a pid sees both.
// Only the owner sets asleep or writes waiting. A ringer clears asleep with a swap, so one sleep costs one datagram.
type mailbox struct {
	asleep        atomic.Uint64
	pid           atomic.Int64
	announcements atomic.Uint64 // the top of a stack: others push with a compare-and-swap, and the owner takes all with a swap
	pids          atomic.Uint64 // the namespace in which pid counts; 0 if that is unknown

	_       [LineSize - 32]byte // every sender reads the line above, and this one changes often
	waiting atomic.Uint64
}

// A Doorbell wakes one rank. Whoever changes shared memory that the rank may be waiting on
// rings it afterwards.
//
// No fence separates that change from the look at the asleep flag: it would cost every small
// message. Instead the sleeper keeps polling for a while after raising its flag, far longer
// than a store stays buffered, and never sleeps without a time limit.
type Doorbell struct {
	box  *mailbox
	host *Host
	rank int
}

// Doorbell returns the doorbell of a rank.
func (h *Host) Doorbell(rank int) Doorbell { return Doorbell{h.mailbox(rank), h, rank} }

// Ring wakes the rank if it says that it sleeps; otherwise it costs one load.
func (d *Doorbell) Ring() {
	if d.box.asleep.Load() != 0 {
		d.wake()
	}
}

func (d *Doorbell) wake() {
	if d.box.asleep.Swap(0) == 0 {
		return
	}
	address := d.host.bellAddress(d.rank)
	if unix.Sendto(d.host.bell, []byte{0}, unix.MSG_NOSIGNAL, address) != unix.EAGAIN {
		return
	}
	// Unread rings count against the ringer's socket, which a few hundred sleepers fill.
	if spare, err := datagramSocket(); err == nil {
		unix.Sendto(spare, []byte{0}, unix.MSG_NOSIGNAL, address)
		unix.Close(spare)
	}
}

// Arm says that this rank is about to sleep and returns a descriptor that a ring makes readable.
func (h *Host) Arm() (fd int) {
	h.mailbox(h.rank).asleep.Store(1)
	return h.bell
}

// Disarm says that this rank is awake. If the descriptor was readable, it is drained.
func (h *Host) Disarm(readable bool) {
	h.mailbox(h.rank).asleep.Store(0)
	var ring [1]byte
	if readable {
		unix.Read(h.bell, ring[:])
	}
}

// Exited reports whether a rank has attached and is no more: its doorbell goes with it.
func (h *Host) Exited(rank int) bool {
	if h.Pid(rank) == 0 {
		return false
	}
	probe, err := datagramSocket()
	if err != nil {
		return false
	}
	defer unix.Close(probe)
	return unix.Connect(probe, h.bellAddress(rank)) == unix.ECONNREFUSED
}

// Announcements returns a word of a rank's mailbox in which others announce regions to it.
func (h *Host) Announcements(rank int) *atomic.Uint64 { return &h.mailbox(rank).announcements }

// Waiting returns the word in which a rank shows that it is waiting in MPI.
func (h *Host) Waiting(rank int) *atomic.Uint64 { return &h.mailbox(rank).waiting }

func (h *Host) mailbox(rank int) *mailbox { return At[mailbox](h.front, mailboxesAt+mailboxSize*rank) }

func (h *Host) openDoorbell() (err error) {
	h.bell, err = datagramSocket()
	if err == nil {
		err = unix.Bind(h.bell, h.bellAddress(h.rank))
	}
	if err != nil {
		return fmt.Errorf("opening the doorbell: %w", err)
	}
	return nil
}

func (h *Host) bellAddress(rank int) unix.Sockaddr {
	return abstract(h.name + "-" + strconv.Itoa(rank))
}

func datagramSocket() (int, error) {
	return unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
}
