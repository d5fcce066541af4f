/* ranks: 1 */
/* A bad pointer is an error of the call that was given it, whichever thread has the resident and whatever its signal stack. */
#include "resident.h"

#include <sys/mman.h>

static char *forbidden;

static void *fault_often(void *with_own_stack) {
    static char room[1 << 16];
    if (with_own_stack) CHECK(sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL) == 0);
    for (int i = 0; i < 2000; i++) {
        FAILS(MPI_ERR_BUFFER, MPI_Comm_test_inter(MPI_COMM_WORLD, (int *)forbidden));
        CHECK(echo(i, !with_own_stack) == i);
    }
    return NULL;
}

int main(void) {
    int level;
    OK(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fault_often(NULL);
    pthread_t first = start_thread(fault_often, 0), second = start_thread(fault_often, 1);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return finish();
}
