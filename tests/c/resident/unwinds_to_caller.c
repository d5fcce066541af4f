/* ranks: 1 */
/* A profiler that unwinds from its handler gets from inside a call, or a callback, to the function that made the call. */
#include "resident.h"

#include <execinfo.h>
#include <sys/time.h>

enum { SAMPLES = 150 };
static void *volatile landmark; /* the return address in main */
static volatile sig_atomic_t samples, lost;

static int finds_landmark(void) {
    void *frames[128];
    for (int i = backtrace(frames, 128) - 1; i >= 0; i--)
        if (frames[i] == landmark) return 1;
    return 0;
}

static void sample(int number) {
    if (!landmark || number != SIGPROF) return;
    samples = samples + 1;
    lost = lost + !finds_landmark();
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    static int calls;
    CHECK(*count == 1 && *type == MPI_INT && (calls++ % 100 || finds_landmark()));
    *(int *)inout += *(int *)in;
}

static __attribute__((noinline)) void work(MPI_Op op) {
    landmark = __builtin_return_address(0);
    while (samples < SAMPLES) {
        int one = 1, sum = 1;
        for (int i = 0; i < 100; i++) CHECK(echo(i, 0) == i);
        pack_deeply_nested(5);
        OK(MPI_Reduce_local(&one, &sum, 1, MPI_INT, op));
    }
    landmark = NULL;
}

int main(void) {
    MPI_Op op;
    MPI_Init(NULL, NULL);
    OK(MPI_Op_create(add, 1, &op));
    finds_landmark(); /* loads the unwinder */
    struct sigaction action = {.sa_handler = sample, .sa_flags = SA_RESTART};
#ifndef __x86_64__
    action.sa_flags |= SA_ONSTACK; /* Go keeps its frame pointer below the stack pointer there */
#endif
    sigaction(SIGPROF, &action, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    work(op);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    CHECK(lost < SAMPLES / 5); /* those that hit Go's scheduler, which has a stack of its own */
    return finish();
}
