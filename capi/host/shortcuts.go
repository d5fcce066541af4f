package host

// #include "call.h"
// static struct mpigo_state *state(void) { return &mpigo_state; }
import "C"

import (
	"sync/atomic"
	"unsafe"
)

var state = C.state()

// A Phase is how far the world model has come, which C reports without crossing.
type Phase int32

// The phases after the first.
const (
	Initialized Phase = C.MPIGO_INITIALIZED
	Finalized   Phase = C.MPIGO_FINALIZED
)

// SetPhase tells C of a new phase.
func SetPhase(p Phase) { atomic.StoreInt32((*int32)(unsafe.Pointer(&state.phase)), int32(p)) }

// A Question is a call whose answer for a handle never changes.
type Question int

// The questions that C answers by itself.
const (
	CommRank Question = C.MPIGO_COMM_RANK
	CommSize Question = C.MPIGO_COMM_SIZE
	TypeSize Question = C.MPIGO_TYPE_SIZE
)

// SetHandleMask says which bits of a word are a handle. Call it before Remember.
func SetHandleMask(mask uintptr) { state.handle_mask = C.word(mask) }

// answer finds a handle's slot, as mpigo_answer_slot does.
func answer(q Question, handle uintptr) (*uintptr, *C.int) {
	a := &state.answers[q][uint32(handle)*0x9e3779b1>>24]
	return (*uintptr)(unsafe.Pointer(&a.handle)), &a.value
}

// Remember lets C answer a question from now on, if the handle's slot is free.
// A taken slot is left alone, because another thread may be reading it.
func Remember(q Question, handle uintptr, value int32) {
	if owner, answer := answer(q, handle); *owner == 0 {
		*answer = C.int(value)
		atomic.StoreUintptr(owner, handle)
	}
}

// Forget drops the answers for a handle that is no longer valid.
func Forget(handle uintptr) {
	StopNoting()
	for q := range Question(C.MPIGO_QUESTIONS) {
		if owner, _ := answer(q, handle); *owner == handle {
			atomic.StoreUintptr(owner, 0)
		}
	}
}
