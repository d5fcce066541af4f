package rma

import (
	"math"
	"math/bits"
	"sync/atomic"

	"mpigo/internal/shmem"

	"golang.org/x/sys/unix"
)

// stripeLocks make accumulates atomic. A target's memory is cut into 64 stripes, with a bit for each, and an
// accumulate takes all that it touches in one step. So it waits only for those that are near it, however long
// others take in the kernel. A holder works on at most one chunk, so others wait without making progress,
// and may do so inside a handler.
type stripeLocks struct{ taken atomic.Uint64 }

// stripes has a bit for each of some.
type stripes uint64

// stripesOf returns those of a range of the target's memory. In a dynamic window they come round every 256 KiB.
func (t *target) stripesOf(s span) stripes {
	shift := 12
	if t.size > 0 {
		shift = max(3, bits.Len(uint(t.size-1))-6)
	}
	first, last := s.start>>shift, (s.end-1)>>shift
	if last-first >= 63 {
		return math.MaxUint64
	}
	return stripes(bits.RotateLeft64(2<<(last-first)-1, first&63))
}

func (l *stripeLocks) lock(wanted stripes) {
	if !l.taken.CompareAndSwap(0, uint64(wanted)) {
		l.contend(uint64(wanted))
	}
}

// contend takes the stripes in rising order, as they come free. So a wide accumulate does not starve, and none deadlocks.
func (l *stripeLocks) contend(wanted uint64) {
	const spins = 200 // about as long as a chunk takes; after that the holder has probably lost its core
	for tries := 0; wanted != 0; tries++ {
		taken := l.taken.Load()
		clash := taken & wanted
		free := wanted & (clash&-clash - 1) // those below the lowest clash
		switch {
		case free != 0 && l.taken.CompareAndSwap(taken, taken|free):
			wanted &^= free
		case tries > spins:
			unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
		default:
			shmem.Pause()
		}
	}
}

func (l *stripeLocks) unlock(held stripes) { l.taken.Add(-uint64(held)) }
