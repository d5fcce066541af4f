/* ranks: 1 */
/* Blocks of every size are aligned and apart, and a bad size or base is an error. */
#include "check.h"
#include <stdint.h>

enum { BLOCKS = 600 };

static size_t size_of(int i) { return i % 100 == 99 ? 300000 : (size_t)i * i % 5000; }

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    unsigned char *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        OK(MPI_Alloc_mem(size_of(i), MPI_INFO_NULL, &blocks[i]));
        CHECK(blocks[i] && (uintptr_t)blocks[i] % 64 == 0);
        memset(blocks[i], i, size_of(i));
    }
    FAILS(MPI_ERR_BASE, MPI_Free_mem(blocks[50] + 1));
    FAILS(MPI_ERR_BASE, MPI_Free_mem(blocks));
    for (int i = 0; i < BLOCKS; i++) {
        for (size_t at = 0; at < size_of(i); at++) CHECK(blocks[i][at] == (unsigned char)i);
        OK(MPI_Free_mem(blocks[i]));
        FAILS(MPI_ERR_BASE, MPI_Free_mem(blocks[i]));
    }
    FAILS(MPI_ERR_SIZE, MPI_Alloc_mem(-1, MPI_INFO_NULL, &blocks[0]));
    FAILS(MPI_ERR_NO_MEM, MPI_Alloc_mem((MPI_Aint)1 << 46, MPI_INFO_NULL, &blocks[0]));
    FAILS(MPI_ERR_NO_MEM, MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &blocks[0]));
    return finish();
}
