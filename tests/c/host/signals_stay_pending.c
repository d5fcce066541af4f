/* ranks: 2 */
/* Signals that the program blocks stay pending, also those that Go would unblock, from before the first call
   of the process or of a thread. The library's threads block them all, and setuid still reaches every thread. */
#include "process.h"
#include <pthread.h>

static sigset_t set;
static int numbers[4];

static void send_all(void) {
    for (int i = 0; i < 4; i++) CHECK(kill(getpid(), numbers[i]) == 0);
}

static void collect_all(void) {
    for (int i = 0; i < 4; i++) CHECK(sigtimedwait(&set, NULL, &(struct timespec){0, 0}) > 0);
}

static void *first_call(void *unused) {
    for (int i = 0; i < 4; i++) CHECK(raise(numbers[i]) == 0); /* for this thread alone */
    make_garbage(30000);
    collect_all();
    collect_all();
    send_all();
    return unused;
}

int main(void) {
    int level, ids[MOST_THREADS];
    pthread_t thread;
    memcpy(numbers, (int[]){SIGCHLD, SIGPROF, SIGRTMIN, SIGSTKFLT}, sizeof numbers);
    sigemptyset(&set);
    for (int i = 0; i < 4; i++) sigaddset(&set, numbers[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);

    send_all();
    OK(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level));
    collect_all();
    send_all();
    CHECK(pthread_create(&thread, NULL, first_call, NULL) == 0 && pthread_join(thread, NULL) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    collect_all();

    for (int i = other_threads(ids) - 1; i >= 0; i--) {
        unsigned long long blocked = status_field(ids[i], "SigBlk", 16);
        for (int s = 1; s <= SIGRTMAX && blocked; s++) { /* 0 is the thread that has just been joined */
            int is_fault = s == SIGSEGV || s == SIGBUS;
            CHECK(is_fault || s == SIGKILL || s == SIGSTOP || (s >= 32 && s < SIGRTMIN) || (blocked >> (s - 1) & 1));
        }
    }
    /* Last, since Linux then refuses the process its open verbs devices. */
    int rank = world_rank();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    CHECK(setuid(getuid()) == 0);
    if (rank == 0) puts("ok");
    return 0;
}
