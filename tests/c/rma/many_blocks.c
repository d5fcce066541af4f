/* ranks: 1 2 */
/* MPI_Alloc_mem takes as many blocks as malloc would, and memory that was freed is used again, also under `ulimit -f`. */
#define _DEFAULT_SOURCE
#include "check.h"
#include <string.h>
#include <sys/resource.h>

enum { BLOCKS = 70000, MIB = 1 << 20 };

static long shared_kib(void) {
    char line[256];
    long kib = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "RssShmem: %ld", &kib);
    fclose(status);
    return kib;
}

int main(void) {
    static char *blocks[BLOCKS];
    CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 30, 1 << 30}));
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 40; i++) { /* they do not fit unless the arena's room comes back */
        char *base;
        MPI_Win win;
        MPI_Win_allocate((200 / size + i % 3) * MIB, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
        CHECK(base[0] == 0 && base[MIB] == 0);
        base[0] = base[MIB] = 1;
        MPI_Win_free(&win);
    }
    for (int i = 0; i < 100; i++) MPI_Alloc_mem(MIB + i, MPI_INFO_NULL, &blocks[i]), memset(blocks[i], i, MIB + i);
    for (int i = 1; i < 100; i++) CHECK(blocks[i][0] == i && blocks[i][MIB + i - 1] == i), MPI_Free_mem(blocks[i]);
    CHECK(shared_kib() < 48 * 1024 && blocks[0][MIB - 1] == 0);
    for (int i = 0; i < BLOCKS; i++) MPI_Alloc_mem(140000, MPI_INFO_NULL, &blocks[i]);
    for (int i = 0; i < BLOCKS; i++) MPI_Free_mem(blocks[i]);
    return finish();
}
