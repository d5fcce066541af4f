// Package resident is the short way from C into Go.
//
// One goroutine, the resident, stops in an assembly function and keeps its processor. A thread
// that wants a call served switches to its stack, runs the call as that goroutine, and switches
// back. The scheduler sees none of it. A thread that cannot have the resident goes in by cgo.
//
//	resident.h    a call: the whole of the usual path
//	owner.c       which thread may enter, and the keeper, a thread that puts an idle resident to rest
//	switch_*.S    the switch of stacks
//	frame/        the function in which the resident stops
//
// The resident is awake or at rest. Awake, it is running as far as Go knows, so a collection must
// wait for it. At rest it is inside a cgo call, and holds nobody up. Entering it with no call
// turns either state into the other.
//
// # What is assumed of Go
//
// Each assumption is held by the test that is named, in tests/c/resident.
//
//  1. A thread is a goroutine by virtue of one thread-local word and one register, and the runtime
//     does not care which thread stands behind a locked goroutine, even while it sleeps, grows its
//     stack or collects. (threads_hand_it_on)
//  2. A func value takes its argument and its closure in the registers that Go's internal ABI
//     names, and leaves the frame pointer as it found it. (unwinds_to_caller)
//  3. With asynchronous preemption off, the runtime waits for a running goroutine, however long,
//     and touches neither its stack nor its thread. (collects_while_idle)
//  4. A fault becomes a panic of the goroutine in the thread-local word, on any alternate signal
//     stack. (faults_on_any_thread)
//  5. A thread that gets its own thread-local word back may call Go by cgo, while the resident
//     waits in a cgo call on the same thread. (callbacks_nest)
package resident

// #cgo CFLAGS: -O2 -Wall -Wextra -Werror -Wno-unused-parameter -fno-stack-protector -fno-omit-frame-pointer
// #include "resident.h"
import "C"

import (
	"sync/atomic"
	"unsafe"

	"mpigo/capi/host/resident/frame"
)

// Hooks are what the resident runs.
type Hooks struct {
	Begin       func() // once
	Wake, Sleep func() // after and before each rest
	Serve       func(call unsafe.Pointer)
	Recover     func(value any) // ends a call in which Serve has panicked; so Serve needs no defer of its own
	Ticks       *atomic.Uint32  // the keeper sets TickBit there after each tick with a call
}

// TickBit is the keeper's bit of Hooks.Ticks.
const TickBit = C.MPIGO_TICK_BIT

var hooks Hooks

// Start makes the resident, if this processor and kernel can have one. It serves calls once it is ready.
func Start(h Hooks) {
	if frame.Supported {
		hooks = h
		C.mpigo_resident_start(C.intptr_t(frame.GoroutineOffset()), C.uintptr_t(uintptr(unsafe.Pointer(h.Ticks))))
	}
}

//export mpigoReside
func mpigoReside() {
	hooks.Begin()
	for {
		C.mpigo_resident_rest()
		hooks.Wake()
		for !serveCalls() {
		}
		hooks.Sleep()
	}
}

// serveCalls reports whether it is time to rest. Otherwise a call has panicked, and its thread goes back at the next stop.
func serveCalls() (rest bool) {
	defer func() {
		if !rest {
			hooks.Recover(recover())
		}
	}()
	frame.Reside(hooks.Serve, uintptr(C.mpigo_resident_park), uintptr(C.mpigo_resident_leave))
	return true
}
