// Hands the resident from thread to thread, and puts it to rest when nobody calls.
#define _GNU_SOURCE
#include "resident.h"

#include "layout.h"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define AT(field, offset) _Static_assert(offsetof(struct mpigo_resident, field) == offset, "layout.h is out of date")
AT(pc, RESIDENT_PC);
AT(sp, RESIDENT_SP);
AT(g, RESIDENT_G);
AT(g_offset, RESIDENT_G_OFFSET);
AT(caller_frame, RESIDENT_CALLER_FRAME);
AT(caller_g, RESIDENT_CALLER_G);

enum {
    TICK_NS = 8 * 1000 * 1000, // a collection waits two of these at most
    CALLS_PER_TAKEOVER = 256,  // a fence costs about as much as a hundred calls by cgo
    SYSTEM_STACK = 8 << 20,    // for the scheduler, and for C that the resident calls
    GUARD = 1 << 16,
};

// It is the owner while there is no resident to be had.
static struct mpigo_borrower nobody = {.inside = 1};

struct mpigo_resident mpigo_resident = {.owner = &nobody};
__thread struct mpigo_borrower mpigo_borrower;

// Guards changes of the owner, and at_rest. A resident at rest has no owner.
static pthread_mutex_t handover = PTHREAD_MUTEX_INITIALIZER;
static int at_rest;

static int can_fence;
static char *system_stack;

static void set_owner(struct mpigo_borrower *owner) { __atomic_store_n(&mpigo_resident.owner, owner, __ATOMIC_RELAXED); }
static int is_inside(struct mpigo_borrower *thread) { return __atomic_load_n(&thread->inside, __ATOMIC_ACQUIRE); }

// Leaves the resident without an owner, unless that is inside.
static int take_from_owner(void) {
    struct mpigo_borrower *owner = mpigo_resident.owner;
    if (!owner) return 1;
    set_owner(NULL);
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0 && !is_inside(owner)) return 1;
    set_owner(owner);
    return 0;
}

static void set_at_rest(int wanted) {
    if (at_rest != wanted) mpigo_resident_enter(NULL);
    at_rest = wanted;
}

int mpigo_resident_acquire(void) {
    if (__atomic_load_n(&mpigo_resident.owner, __ATOMIC_RELAXED) && ++mpigo_borrower.refused % CALLS_PER_TAKEOVER) return 0;
    if (pthread_mutex_trylock(&handover)) return 0;
    struct mpigo_borrower *owner = mpigo_resident.owner;
    int taken = !(owner && is_inside(owner)) && take_from_owner();
    if (taken) {
        set_owner(&mpigo_borrower);
        set_at_rest(0);
    }
    pthread_mutex_unlock(&handover);
    return taken;
}

void mpigo_resident_disown(void) {
    pthread_mutex_lock(&handover);
    // A thread that is cancelled in the middle of a call takes the resident with it.
    if (mpigo_resident.owner == &mpigo_borrower) set_owner(mpigo_borrower.inside ? &nobody : NULL);
    pthread_mutex_unlock(&handover);
}

void mpigo_resident_wake_keeper(void) {
    if (__atomic_exchange_n(&mpigo_resident.keeper_sleeps, 0, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &mpigo_resident.keeper_sleeps, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

// After a tick in which no call ended, the resident is idle or in one long call. Either way the next
// call to end wakes the keeper, so neither a rank that computes nor one that waits has ticks.
static void sleep_until_next_call(void) {
    pthread_mutex_lock(&handover);
    __atomic_store_n(&mpigo_resident.keeper_sleeps, 1, __ATOMIC_SEQ_CST);
    if (take_from_owner()) set_at_rest(1);
    pthread_mutex_unlock(&handover);
    while (__atomic_load_n(&mpigo_resident.keeper_sleeps, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &mpigo_resident.keeper_sleeps, FUTEX_WAIT_PRIVATE, 1, NULL, NULL, 0);
}

static void *keep(void *ticks) {
    mpigo_resident.pc = (uintptr_t)mpigo_resident_begin;
    mpigo_resident.sp = (uintptr_t)system_stack + SYSTEM_STACK;
    pthread_mutex_lock(&handover);
    set_at_rest(1);
    set_owner(NULL);
    pthread_mutex_unlock(&handover);
    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = TICK_NS}, NULL);
        if (__atomic_exchange_n(&mpigo_resident.used, 0, __ATOMIC_RELAXED)) __atomic_or_fetch((uint32_t *)ticks, MPIGO_TICK_BIT, __ATOMIC_RELAXED);
        else sleep_until_next_call();
    }
    return NULL;
}

void mpigo_resident_prepare(void) { can_fence = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0; }

void mpigo_resident_start(intptr_t g_offset, uintptr_t ticks) {
    if (!can_fence) return;
    char *stack = mmap(NULL, SYSTEM_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) return;
    mprotect(stack, GUARD, PROT_NONE);
    madvise(stack, SYSTEM_STACK, MADV_NOHUGEPAGE);
    system_stack = stack;
    mpigo_resident.g_offset = g_offset;

    pthread_t keeper;
    pthread_attr_t attributes; // they mark a thread that runs Go, which is made detached and with signals kept blocked
    pthread_attr_init(&attributes);
    pthread_create(&keeper, &attributes, keep, (void *)ticks);
    pthread_attr_destroy(&attributes);
}

void mpigo_resident_call_back(void (*function)(void *), void *argument) {
    int on_resident = system_stack && (uintptr_t)__builtin_frame_address(0) - (uintptr_t)system_stack < SYSTEM_STACK;
    if (!on_resident) {
        mpigo_call_beneath(function, argument, 0);
        return;
    }
    uintptr_t *g = (uintptr_t *)((char *)__builtin_thread_pointer() + mpigo_resident.g_offset), residents = *g;
    *g = mpigo_resident.caller_g;
    mpigo_call_beneath(function, argument, mpigo_resident.caller_frame);
    *g = residents;
}
