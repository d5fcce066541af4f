/* ranks: 2 */
/* Memory that was sent from, given up and allocated again carries its new contents, whatever a fabric has cached about its address. */
#include "check.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BYTES = 1 << 20, ROUNDS = 3 };

static void pass(unsigned char *p) {
    static int round;
    int rank = world_rank();
    round++;
    memset(p, rank == 0 ? round : 0, BYTES);
    if (rank == 0) MPI_Send(p, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else MPI_Recv(p, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(p[0] == round && p[BYTES / 2] == round && p[BYTES - 1] == round);
}

int main(void) {
    unsigned char *p;
    MPI_Win win;
    MPI_Init(NULL, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        pass(p = malloc(BYTES));
        pass(p = realloc(p, 8 * BYTES));
        free(p);
    }
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &p);
        pass(p);
        MPI_Free_mem(p);
    }
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &p, &win);
        pass(p);
        MPI_Win_free(&win);
    }
    for (int i = 0; i < ROUNDS; i++) { /* past libc, as some allocators go */
        pass(p = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        syscall(SYS_madvise, p, BYTES, MADV_DONTNEED);
        pass(p);
        syscall(SYS_munmap, p, BYTES);
    }
    int file = syscall(SYS_memfd_create, "reused", 0);
    CHECK(ftruncate(file, BYTES) == 0);
    pass(p = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    CHECK(ftruncate(file, 0) == 0 && ftruncate(file, BYTES) == 0);
    pass(p);
    return finish();
}
