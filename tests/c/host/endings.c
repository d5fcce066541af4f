/* Ends in the way that its argument names. */
#include "process.h"
#include <fenv.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

static void abort_job(int number) { MPI_Abort(MPI_COMM_WORLD, number + 28); }
static void call_barrier(int number) { (void)number, MPI_Barrier(MPI_COMM_WORLD); }

/* The other rank is outside MPI, so this is no deadlock. */
static void interrupt_a_call(void (*handler)(int)) {
    int value;
    if (world_rank() != 0) pause();
    printf("last words");
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 100000}}, NULL);
    MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void call_in_child(void) {
    int status, flag;
    if (fork() == 0) {
        if (MPI_Initialized(&flag) != MPI_SUCCESS || !flag || MPI_Finalized(&flag) != MPI_SUCCESS || flag) _exit(9);
        MPI_Barrier(MPI_COMM_WORLD);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 1);
}

static void close_reader_of(int descriptor) {
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], descriptor) == descriptor);
}

static void overflow_in_reduction(void) {
    double huge = 1e308, sum;
    feenableexcept(FE_OVERFLOW);
    MPI_Allreduce(&huge, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void exhaust_address_space(void) {
    static int lengths[1 << 20], places[1 << 20];
    rlim_t limit = (status_field(getpid(), "VmSize", 10) + (100 << 10)) << 10;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
    for (int i = 0; i < 1 << 20; i++) lengths[i] = 1 + i % 2, places[i] = 4 * i;
    for (MPI_Datatype kept;;) MPI_Type_indexed(1 << 20, lengths, places, MPI_INT, &kept);
}

/* The limit does not bind root. */
static void forbid_threads(void) {
    CHECK((getuid() != 0 || setuid(65534) == 0) && setrlimit(RLIMIT_NPROC, &(struct rlimit){1, 1}) == 0);
}

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    int status;
    if (!strcmp(how, "fork-first") && fork() > 0) return wait(&status) > 0 && status == 0 ? 0 : 1;
    if (!strcmp(how, "setenv")) setenv("MPIGO_ABI", "standerd", 1);
    if (!strcmp(how, "no-threads")) forbid_threads();
    MPI_Init(&argc, &argv);
    if (!strcmp(how, "abort-in-handler")) interrupt_a_call(abort_job);
    if (!strcmp(how, "barrier-in-handler")) interrupt_a_call(call_barrier);
    if (!strcmp(how, "abort-between-calls")) signal(SIGALRM, abort_job), raise(SIGALRM);
    if (!strcmp(how, "call-in-child")) call_in_child();
    if (!strcmp(how, "own-fault")) *(volatile int *)(size_t)argc = 1;
    if (!strcmp(how, "own-pipe")) close_reader_of(1), puts("lost"), fflush(stdout);
    if (!strcmp(how, "library-pipe")) close_reader_of(2), MPI_Abort(MPI_COMM_WORLD, 42);
    if (!strcmp(how, "no-room")) exhaust_address_space();
    if (!strcmp(how, "trap")) overflow_in_reduction();
    return finish();
}
