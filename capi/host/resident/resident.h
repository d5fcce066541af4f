// Serving a call on the resident goroutine; resident.go has the overview.
//
// Invariant: only the owner runs the resident, and only while its own flag `inside` is set. It sets
// the flag and then reads `owner`, with no fence. Whoever takes the resident away clears `owner`,
// has the kernel fence every thread (membarrier), and then reads the flag. So one of the two sees
// the other, and a call costs no locked instruction at any thread level.
#ifndef MPIGO_RESIDENT_H
#define MPIGO_RESIDENT_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

struct mpigo_borrower {
    int inside;       // written by its thread alone
    unsigned refused; // calls for which another thread was the owner
};
extern __thread struct mpigo_borrower mpigo_borrower __attribute__((tls_model("initial-exec")));

extern struct mpigo_resident {
    // These belong to the thread that is inside; see layout.h.
    uintptr_t pc, sp, g;              // where the resident goes on, and as which goroutine
    intptr_t g_offset;                // of Go's word for a thread's goroutine, from the thread pointer
    uintptr_t caller_frame, caller_g; // what that thread goes back to

    struct mpigo_borrower *owner; // changed under the lock of owner.c
    int used;                     // set after each call, and cleared at each of the keeper's ticks
    int keeper_sleeps;            // set by the keeper before it fences, so a call that it saw running sees this
} mpigo_resident;

// switch_*.S
void mpigo_resident_enter(void *call);
void mpigo_resident_park(void), mpigo_resident_leave(void), mpigo_resident_rest(void), mpigo_resident_begin(void);
void mpigo_call_beneath(void (*function)(void *), void *argument, uintptr_t frame);

// owner.c
enum { MPIGO_TICK_BIT = 1 << 30 };
void mpigo_resident_start(intptr_t g_offset, uintptr_t ticks);
int mpigo_resident_acquire(void);
void mpigo_resident_wake_keeper(void);

// Lets the kernel prepare for fences. That is free while the process has one thread, and takes milliseconds later.
void mpigo_resident_prepare(void);

// Must be called by an exiting thread that may have served a call.
void mpigo_resident_disown(void);

// Runs a function of the program's, from C that Go has called, on the stack that the program called us on.
void mpigo_resident_call_back(void (*function)(void *), void *argument);

// Serves a call on the resident, and returns 0 if this thread cannot have it now.
static inline int mpigo_resident_serve(void *call) {
    struct mpigo_borrower *self = &mpigo_borrower;
    if (__builtin_expect(self->inside, 0)) return 0; // in a callback
    __atomic_store_n(&self->inside, 1, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    int owned = __builtin_expect(__atomic_load_n(&mpigo_resident.owner, __ATOMIC_RELAXED) == self, 1) || mpigo_resident_acquire();
    if (owned) {
        mpigo_resident_enter(call);
        __atomic_store_n(&mpigo_resident.used, 1, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&self->inside, 0, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (__builtin_expect(__atomic_load_n(&mpigo_resident.keeper_sleeps, __ATOMIC_RELAXED), 0)) mpigo_resident_wake_keeper();
    return owned;
}

#pragma GCC visibility pop

#endif
