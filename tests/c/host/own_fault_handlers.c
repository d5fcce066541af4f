/* ranks: 1 */
/* Handlers for SIGSEGV, SIGFPE and SIGPIPE get the program's own signals, with their flags and masks.
   In the library, a fault at an address with no page is an error, and so is one that the handler leaves as it is. */
#include "process.h"
#include <fenv.h>
#include <setjmp.h>
#include <sys/mman.h>

static char *page;
static sigjmp_buf resume;
static volatile sig_atomic_t faults, ignored, sent, pipes, masked;

static void on_fault(int number, siginfo_t *info, void *context) {
    volatile char deep[200000];
    sigset_t mask;
    (void)context;
    for (size_t i = 0; i < sizeof deep; i++) deep[i] = (char)number;
    sigprocmask(SIG_SETMASK, NULL, &mask);
    masked = sigismember(&mask, SIGUSR1) && !sigismember(&mask, SIGUSR2);
    if (info->si_code <= 0) sent = sent + 1;
    else if (info->si_addr == page) faults = faults + 1, mprotect(page, 4096, PROT_READ | PROT_WRITE);
    else if (info->si_addr == page + 4096) ignored = ignored + 1;
    else _exit(3);
}

static void on_arithmetic(int number) { siglongjmp(resume, number); }
static void on_pipe(int number) { pipes = pipes + (number == SIGPIPE); }

int main(void) {
    struct sigaction fault = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigemptyset(&fault.sa_mask);
    sigaddset(&fault.sa_mask, SIGUSR1);
    sigaction(SIGSEGV, &fault, NULL);
    signal(SIGFPE, on_arithmetic);
    signal(SIGPIPE, on_pipe);
    page = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Init(NULL, NULL);

    *(volatile char *)page = 1;
    CHECK(faults == 1 && masked);
    raise(SIGSEGV);
    CHECK(sent == 1);
    if (sigsetjmp(resume, 1) == 0) {
        raise(SIGFPE);
        CHECK(!"the handler ran");
    }
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && write(ends[1], "x", 1) == -1 && pipes == 1);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    FAILS(MPI_ERR_BUFFER, MPI_Comm_get_errhandler(MPI_COMM_WORLD, (MPI_Errhandler *)(page + 4096)));
    CHECK(ignored > 0 && munmap(page, 8192) == 0);
    FAILS(MPI_ERR_BUFFER, MPI_Comm_get_errhandler(MPI_COMM_WORLD, (MPI_Errhandler *)page));
    CHECK(faults == 1 && echo(5, 0) == 5);
    return finish();
}
