/* ranks: 1 */
/* Calls from small user-level stacks, which take turns, make no system call to find out where they are. */
#include "process.h"
#include <ucontext.h>

enum { FIBERS = 2, TURNS = 2000, STACK = 32 << 10 };
static ucontext_t home, fibers[FIBERS];

static void work(int me) {
    for (int turn = 0;; turn++) {
        CHECK(echo(turn, me) == turn);
        swapcontext(&fibers[me], &home);
    }
}

static long long reads(void) {
    long long count = -1;
    FILE *file = fopen("/proc/thread-self/io", "r");
    for (char line[64]; file && fgets(line, sizeof line, file);) sscanf(line, "syscr: %lld", &count);
    CHECK(count >= 0 && fclose(file) == 0);
    return count;
}

int main(void) {
    static char stacks[FIBERS][STACK];
    MPI_Init(NULL, NULL);
    for (volatile int i = 0; i < FIBERS; i++) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK};
        makecontext(&fibers[i], (void (*)(void))work, 1, i);
    }
    long long before = reads();
    for (volatile int turn = 0; turn < FIBERS * TURNS; turn++) swapcontext(&home, &fibers[turn % FIBERS]);
    CHECK(reads() - before < TURNS / 10);
    return finish();
}
