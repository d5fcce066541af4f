/* ranks: 1 */
/* The resident is really what serves a thread's calls, also after a rest, at every thread level: the other
   programs here would pass without it. A fault's handler sees on which stack the library runs. */
#include "resident.h"

#include <sys/mman.h>

static int *page;
static char *volatile stack;

static void note_stack(int number) {
    stack = __builtin_frame_address(0);
    CHECK(number == SIGSEGV && mprotect(page, 4096, PROT_READ | PROT_WRITE) == 0);
}

static char *stack_of_a_call(void) {
    int flag;
    for (int i = 0; i < 1000; i++) OK(MPI_Comm_test_inter(MPI_COMM_WORLD, &flag));
    CHECK(mprotect(page, 4096, PROT_NONE) == 0);
    OK(MPI_Comm_test_inter(MPI_COMM_WORLD, page));
    return stack;
}

static void *in_thread(void *unused) { return (void)unused, stack_of_a_call(); }

/* By cgo, two threads that are alive at once have a goroutine each. */
static int threads_share_a_stack(void) {
    void *others;
    char *own = stack_of_a_call();
    usleep(30000);
    pthread_join(start_thread(in_thread, 0), &others);
    return others == own && stack_of_a_call() == own;
}

int main(void) {
    int level, shared = 0;
    OK(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, note_stack); /* without SA_ONSTACK */
    for (int tries = 0; tries < (resident_is_on() ? 200 : 1) && !shared; tries++) shared = threads_share_a_stack(); /* it starts in the background */
    CHECK(shared == resident_is_on());
    return finish();
}
