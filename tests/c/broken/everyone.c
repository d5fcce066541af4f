/* An allreduce, an alltoall, a large message and a window. With an argument, the kernel refuses to copy between processes. */
#include "check.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { LARGE = 1 << 20 };

static void forbid_kernel_copies(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_writev, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules}) == 0);
}

static void move_much(int rank, int size) {
    static int out[LARGE], in[LARGE];
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, *shared;
    MPI_Win win;
    for (int i = 0; i < LARGE; i++) out[i] = i + rank;
    MPI_Sendrecv(out, LARGE, MPI_INT, next, 0, in, LARGE, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < LARGE; i++) CHECK(in[i] == i + previous);

    int block = LARGE / size;
    for (int round = 0; round < 6; round++) {
        memset(in, 0, sizeof in);
        MPI_Alltoall(out, block, MPI_INT, in, block, MPI_INT, MPI_COMM_WORLD);
        for (int i = 0; i < block * size; i++) CHECK(in[i] == rank * block + i % block + i / block);
    }

    MPI_Win_create(out, sizeof out, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Get(in, LARGE, MPI_INT, next, 0, LARGE, MPI_INT, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < LARGE; i++) CHECK(in[i] == i + next);
    MPI_Win_free(&win);

    MPI_Win_allocate_shared(sizeof out, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &win);
    memcpy(shared, out, sizeof out);
    MPI_Win_fence(0, win);
    CHECK(rank == 0 || shared[-1] == LARGE - 1 + previous);
    MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    int size, sum;
    if (argc > 1) forbid_kernel_copies();
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int rank = world_rank(), out[size], in[size];
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sum == size * (size - 1) / 2);
    for (int i = 0; i < size; i++) out[i] = rank * size + i;
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++) CHECK(in[i] == i * size + rank);
    if (size <= 4) move_much(rank, size);
    return finish();
}
