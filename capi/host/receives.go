package host

// #include "receives.h"
// struct mpigo_receives mpigo_receives;
// static struct mpigo_receives *receives(void) { return &mpigo_receives; }
// static word this_thread(void) { return (word)__builtin_thread_pointer(); }
import "C"

import (
	"sync/atomic"
	"unsafe"
)

// A Note is a receive that C has checked and Go has yet to post; see receives.h.
type Note struct {
	Buffer             uintptr
	Count, Source, Tag int32
	Request            uint32
}

var (
	receives = C.receives()
	noted    = (*uint32)(unsafe.Pointer(&receives.noted))

	// Notes is the ring in which C notes receives.
	Notes = (*[C.MPIGO_NOTES]Note)(unsafe.Pointer(&receives.notes))
)

// StartNoting gives the ring to the calling thread for good. Every note must have its Request.
func StartNoting() { receives.thread = C.this_thread() }

// NoteLike lets C note receives with these handles, from a rank below ranks, of up to mostItems.
func NoteLike(comm, datatype uintptr, ranks, mostItems int) {
	receives.comm, receives.datatype = C.word(comm), C.word(datatype)
	receives.ranks, receives.most_items = C.uint32_t(ranks), C.uint32_t(mostItems)
}

// StopNoting sends every receive to Go until the next NoteLike.
func StopNoting() { receives.datatype = 0 }

// HasNotes reports whether some note is yet to be posted.
func HasNotes() bool { return atomic.LoadUint32(noted) != uint32(receives.posted) }

// NextNote takes the oldest note, of which there must be one. Give it a new Request before the next call.
func NextNote() *Note {
	receives.posted++
	return &Notes[(receives.posted-1)%C.MPIGO_NOTES]
}
