/* ranks: 1 2 */
/* An error handler may leave by longjmp, again and again, and MPI goes on working. */
#include "process.h"
#include <setjmp.h>

static jmp_buf resume;

static void leave(MPI_Comm *comm, int *code, ...) { longjmp(resume, *comm == MPI_COMM_WORLD ? *code : -1); }

int main(void) {
    static int round;
    int provided;
    MPI_Errhandler handler;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_create_errhandler(leave, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (round = 0; round < 1000; round++) {
        switch (setjmp(resume)) {
        case 0: MPI_Send(&round, 1, MPI_INT, 99, 0, MPI_COMM_WORLD); /* fall through */
        default: CHECK(!"the handler left with MPI_ERR_RANK"); break;
        case MPI_ERR_RANK: CHECK(echo(round, 0) == round);
        }
    }
    return finish();
}
