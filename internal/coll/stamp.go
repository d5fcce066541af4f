package coll

import (
	"fmt"
	"strings"
	"sync/atomic"

	"mpigo/internal/reduce"
	"mpigo/internal/shmem"
)

// A stamp is what all ranks of a call must agree on, in the 56 bits that ride with each message:
//
//	bits 0-4 kind   5-6 mode   7 failed   8-11 operation   12-25 root   26-29 numbers   30-55 bytes
//
// A size that does not fit is hashed, and has its top bit set. Of a root there are only the low bits.
type stamp uint64

const (
	modeShift    = 5
	failed       = stamp(1 << 7) // the rank has reported a mismatch in this call
	opShift      = 8
	rootShift    = 12
	rootMask     = 1<<14 - 1
	numbersShift = 26
	numbersBits  = stamp(15) << numbersShift
	sizeShift    = 30
	largeSize    = 1 << 25
)

func (t *Team) stampOf(c *Call, m Mode) stamp {
	root, bytes := c.Root, c.bytes
	if t.remote != nil {
		// The groups may have different sizes, so each message's own is checked instead.
		bytes = 0
		if root == ThisRank {
			root = t.rank
		}
	}
	if c.Final {
		root = 1
	}
	s := (stamp(c.Kind) | stamp(m)<<modeShift | stamp(root&rootMask)<<rootShift | stamp(c.Numbers)<<numbersShift).sized(bytes)
	if c.Op != nil {
		s |= stamp(c.Op.Code()) << opShift
	}
	return s
}

// agrees reports whether two ranks have made the same call. One that does not say its numbers agrees with any.
func (s stamp) agrees(other stamp) bool {
	return s == other || (s^other)&^numbersBits == 0 && (s&numbersBits == 0 || other&numbersBits == 0)
}

// sized returns the stamp with another size.
func (s stamp) sized(bytes int) stamp {
	if bytes >= largeSize {
		bytes = largeSize | bytes%(largeSize-39) // a prime
	}
	return s&(1<<sizeShift-1) | stamp(bytes)<<sizeShift
}

func (s stamp) kind() Kind        { return Kind(s & (1<<modeShift - 1)) }
func (s stamp) mode() Mode        { return Mode(s >> modeShift & 3) }
func (s stamp) size() int         { return int(s >> sizeShift) }
func (s stamp) procedure() string { return s.kind().Procedure(s.mode()) }

// String describes the call, as in "MPI_Reduce (root 0, MPI_SUM, 8 bytes)".
func (s stamp) String() string {
	if s.kind() == Barrier && s>>rootShift&rootMask != 0 {
		return "MPI_Finalize"
	}
	var details []string
	if root := s >> rootShift & rootMask; s.kind().rooted() && root == NoRank&rootMask {
		details = append(details, "root MPI_PROC_NULL")
	} else if s.kind().rooted() {
		details = append(details, fmt.Sprint("root ", int(root)))
	}
	if s.kind().reduces() {
		details = append(details, operationName(uint8(s>>opShift&15)))
	}
	if bytes := s.size(); bytes >= largeSize {
		details = append(details, fmt.Sprintf("32 MiB or more, size hash %x", bytes-largeSize))
	} else if bytes > 0 {
		details = append(details, fmt.Sprint(bytes, " bytes"))
	}
	if details == nil {
		return s.procedure()
	}
	return s.procedure() + " (" + strings.Join(details, ", ") + ")"
}

// Describe returns the call that a collective's message belongs to, from its envelope's stamp.
func Describe(envelopeStamp uint64) string { return stamp(envelopeStamp).String() }

func operationName(code uint8) string {
	for _, op := range reduce.AllPredefined() {
		if op.Code() == code {
			return op.String()
		}
	}
	return "a user's operation"
}

// A history holds the stamps of a rank's latest calls. Only that rank writes it; once it is on a board, others read it.
// Each entry is a sequence lock: the writer clears the number, stores the stamp and then sets the number. So a reader
// that finds the same number before and after it loads the stamp has a stamp of that call.
type history [16]struct{ number, stamp atomic.Uint64 }

func (h *history) record(number uint64, s stamp) {
	entry := &h[number%uint64(len(h))]
	shmem.Publish(&entry.number, 0)
	shmem.Publish(&entry.stamp, uint64(s))
	shmem.Publish(&entry.number, number)
}

// find returns the stamp of the call with this number, or 0 if it is not there.
func (h *history) find(number uint64) stamp {
	entry := &h[number%uint64(len(h))]
	if entry.number.Load() == number {
		s := entry.stamp.Load()
		if entry.number.Load() == number {
			return stamp(s)
		}
	}
	return 0
}

// latest returns the number of the last call up to from that had this stamp, or 0.
func (h *history) latest(s stamp, from uint64) uint64 {
	for number := from; h.find(number) != 0; number-- {
		if h.find(number) == s {
			return number
		}
	}
	return 0
}

func (h *history) markFailed(number uint64) {
	if s := h.find(number); s != 0 {
		h.record(number, s|failed)
	}
}
