package host

// #include "quiet.h"
// struct mpigo_quiet mpigo_quiet;
// static struct mpigo_quiet *quiet(void) { return &mpigo_quiet; }
import "C"

import (
	"sync/atomic"
	"unsafe"
)

var quiet = C.quiet()

// QuietRequests is the most requests of a test whose answer C can repeat.
const QuietRequests = C.MPIGO_QUIET_REQUESTS

// BeginQuiet starts to describe a test that found none of these requests done; see quiet.h.
func BeginQuiet(requests []uintptr, status uintptr) {
	quiet.request_count, quiet.word_count, quiet.status = C.int(len(requests)), 0, C.word(status)
	for i, handle := range requests {
		quiet.requests[i] = C.word(handle)
	}
}

// WatchWord adds a word of shared memory with its present value, and reports whether there was room.
func WatchWord(word *atomic.Uint64, value uint64) bool {
	if quiet.word_count == C.MPIGO_QUIET_WORDS {
		return false
	}
	quiet.words[quiet.word_count] = C.struct_mpigo_watched{C.word(uintptr(unsafe.Pointer(word))), C.uint64_t(value)}
	quiet.word_count++
	return true
}

// HoldQuiet lets C repeat the answer once the call that the arguments belong to has returned.
func (a *Args) HoldQuiet() { (*Call)(unsafe.Pointer(a)).quiet = 1 }
