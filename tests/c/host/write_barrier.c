/* ranks: 2 */
/* also with: MPIGO_PROVIDER=tcp */
/* also with: MPIGO_PROVIDER=ofi FI_PROVIDER=tcp */
/* A handler that opens protected pages on demand gets the faults of messages, collectives, windows and files, of any size. */
#include "process.h"
#include <stdint.h>
#include <sys/mman.h>

enum { PAGE = 4096, BYTES = 2 << 20 };
static char *from, *to;

static void open_page(int number, siginfo_t *info, void *context) {
    (void)context;
    if (mprotect((void *)((uintptr_t)info->si_addr & -PAGE), PAGE, PROT_READ | PROT_WRITE)) signal(number, SIG_DFL);
}

static void protect(int mine, int size) {
    memset(from, mine, size);
    memset(to, 0, size);
    CHECK(mprotect(from, BYTES, PROT_NONE) == 0 && mprotect(to, BYTES, PROT_READ) == 0);
}

static int holds(int value, int size) { return to[0] == value && memcmp(to, to + 1, size - 1) == 0; }

int main(void) {
    from = mmap(NULL, 2 * BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    to = from + BYTES;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, NULL);
    MPI_Init(NULL, NULL);
    int mine = 1 + world_rank(), peer = 2 - mine;
    MPI_File file;
    MPI_Win win;
    OK(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    OK(MPI_Win_create(calloc(1, BYTES), BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    for (int size = 8; size <= BYTES; size *= 8) {
        protect(mine, size);
        OK(MPI_Sendrecv(from, size, MPI_BYTE, peer, 0, to, size, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        CHECK(holds(1 + peer, size));

        protect(mine, size);
        OK(MPI_Allreduce(from, to, size, MPI_SIGNED_CHAR, MPI_SUM, MPI_COMM_WORLD));
        CHECK(holds(3, size));

        protect(mine, size);
        OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win));
        OK(MPI_Put(from, size, MPI_BYTE, peer, 0, size, MPI_BYTE, win));
        OK(MPI_Win_flush(peer, win));
        OK(MPI_Get(to, size, MPI_BYTE, peer, 0, size, MPI_BYTE, win));
        OK(MPI_Win_unlock(peer, win));
        CHECK(holds(mine, size));

        protect(mine, size);
        OK(MPI_File_write_at(file, (MPI_Offset)mine * BYTES, from, size, MPI_BYTE, MPI_STATUS_IGNORE));
        OK(MPI_File_read_at(file, (MPI_Offset)mine * BYTES, to, size, MPI_BYTE, MPI_STATUS_IGNORE));
        CHECK(holds(mine, size));
    }
    OK(MPI_Win_free(&win));
    OK(MPI_File_close(&file));
    return finish();
}
