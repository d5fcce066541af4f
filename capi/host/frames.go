package host

/*
#define _GNU_SOURCE
#include "resident/resident.h"
#include "runtime.h"

#include <pthread.h>
#include <unwind.h>

#ifdef __x86_64__
enum { FRAME_POINTER = 6 };
#else
enum { FRAME_POINTER = 29 };
#endif

static int on_own_stack(word address) {
	static __thread word low __attribute__((tls_model("initial-exec"))), size __attribute__((tls_model("initial-exec")));
	pthread_attr_t attributes;
	if (!size && !pthread_getattr_np(pthread_self(), &attributes)) {
		pthread_attr_getstack(&attributes, (void **)&low, &size);
		pthread_attr_destroy(&attributes);
	}
	return address - low < size;
}

// The call's record is in the frame of the entry point, so what lies below its end is no frame of the program's.
static int is_dead(word address) {
	word edge = (word)(mpigo_current_call + 1);
	return mpigo_current_call && address < edge && on_own_stack(address) && on_own_stack(edge);
}

struct frame { word pc, call_frame, frame_pointer, stack_pointer; };
struct search {
	word origin, address; // the address is 0 unless it is on this thread's stack
	int depth;
	struct frame latest, calling, holding;
};

// A frame's upper end is known only when its caller is visited.
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *given) {
	struct search *s = given;
	struct frame f = s->latest;
	f.call_frame = _Unwind_GetCFA(context);
	if (f.pc + 1 == s->origin && !s->calling.pc) s->calling = f;
	if (s->calling.pc && f.stack_pointer <= s->address && s->address < f.call_frame) s->holding = f;
	word pc = _Unwind_GetIP(context);
	if (!pc || (s->calling.pc && s->address < f.call_frame) || ++s->depth > 200) return _URC_END_OF_STACK;
	s->latest = (struct frame){pc - 1, 0, _Unwind_GetGR(context, FRAME_POINTER), f.call_frame};
	return _URC_NO_REASON;
}

static void walk(void *search) { _Unwind_Backtrace(visit, search); }

static struct search find_frames(word address) {
	struct search s = {.address = on_own_stack(address) ? address : 0};
	if (mpigo_current_call) s.origin = (word)mpigo_caller_of(mpigo_current_call);
	if (s.origin) mpigo_resident_call_back(walk, &s);
	return s;
}
*/
import "C"

// A Frame is a function of the program's, at a call that it has made. It is zero if unknown.
type Frame struct{ PC, CallFrame, FramePointer, StackPointer int }

func frameOf(f C.struct_frame) Frame {
	return Frame{int(f.pc), int(f.call_frame), int(f.frame_pointer), int(f.stack_pointer)}
}

// Frames returns the frame that has made this thread's call, and the one that holds an address.
func Frames(address int) (calling, holding Frame) {
	s := C.find_frames(C.word(address))
	return frameOf(s.calling), frameOf(s.holding)
}

// IsDead reports whether an address is on this thread's stack, beyond the program's frames.
func IsDead(address int) bool { return C.is_dead(C.word(address)) != 0 }
