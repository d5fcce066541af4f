package host

/*
#include "runtime.h"

static struct mpigo_call *current_call(void) { return mpigo_current_call; }
static word caller_of(word call) { return (word)mpigo_caller_of((struct mpigo_call *)call); }
static int runtime_threads(void) { return __atomic_load_n(&mpigo_runtime_threads, __ATOMIC_SEQ_CST); }

static void joined(int rank, word latest) {
	mpigo_rank = rank;
	if (latest) mpigo_latest_caller = (void **)latest;
}
*/
import "C"

import (
	"fmt"
	"math"
	"os"
	"strings"
	"sync/atomic"
	"unsafe"
)

// Origin returns the call's return address in the program, past our own Fortran entry points,
// or 0. It must be asked on the call's thread.
func (c *Call) Origin() uintptr { return uintptr(C.caller_of(C.word(uintptr(unsafe.Pointer(c))))) }

func currentCall() *Call { return (*Call)(unsafe.Pointer(C.current_call())) }

// A Program is the process around the library.
type Program struct{}

// Joined takes the rank that a crash names, and a mapped word, or nil, for each call's return address.
func (Program) Joined(rank int, latest *atomic.Uint64) {
	C.joined(C.int(rank), C.word(uintptr(unsafe.Pointer(latest))))
}

// Call returns the procedure that this thread is in, and its Origin.
func (Program) Call() (procedure string, from uintptr) {
	call := currentCall()
	if call == nil {
		return "exit", 0
	}
	return call.Procedure.Name(), call.Origin()
}

// Threads counts the threads that are not the Go runtime's. In doubt it counts too many.
func (Program) Threads() int {
	before := C.runtime_threads()
	status, _ := os.ReadFile("/proc/self/status") // a listing of task/ can miss a thread while another exits
	_, rest, _ := strings.Cut(string(status), "\nThreads:")
	all := math.MaxInt
	fmt.Sscan(rest, &all)
	return all - int(min(before, C.runtime_threads()))
}

// FlushOutput writes out what the program has printed through C's buffers.
func (Program) FlushOutput() { FlushOutput() }
