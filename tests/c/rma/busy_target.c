/* ranks: 2 */
/* On one host, a window in MPI's own memory is locked, changed and unlocked while its owner is outside MPI. */
#include "windows.h"
#include <sched.h>

int main(void) {
    MPI_Init(NULL, NULL);
    const enum kind kinds[] = {ALLOCATED, SHARED, ON_ALLOC_MEM};
    for (int k = 0; k < 3; k++) {
        struct window w = open_window(kinds[k], sizeof(int));
        for (int i = 0, one = 1; w.rank == 0 && i < 2; i++) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w.win);
            MPI_Accumulate(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_SUM, w.win);
            MPI_Win_unlock(1, w.win);
        }
        while (w.rank == 1 && *(volatile int *)w.base != 2) sched_yield();
        close_window(&w);
    }
    return finish();
}
