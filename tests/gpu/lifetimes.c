/* ranks: 2 */
/* Memory that is freed and reused, contexts that come and go, and a reset device leave no stale or leaked mapping. */
#include "driver.h"

#include <unistd.h>

static int rank;
static char *host;

/* Rank 0 sends to rank 1. The buffer need not belong to the current context. */
static void pass(char *buffer, int size, int seed) {
    void *before, *after;
    CU(cuMemcpy, W(buffer), W(scramble(host, size, 2 * seed + rank)), size);
    CU(cuMemcpy, W(host), W(buffer), 1); /* which waits for this context's default stream */
    CU(cuCtxGetCurrent, W(&before));
    if (rank == 0) OK(MPI_Send(buffer, size, MPI_BYTE, 1, 0, MPI_COMM_WORLD));
    else OK(MPI_Recv(buffer, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    CU(cuCtxGetCurrent, W(&after));
    CHECK(before == after && equals(buffer, scramble(host, size, 2 * seed), size));
}

static void pass_fresh(int size, int seed) {
    char *buffer;
    CU(cuMemAlloc_v2, W(&buffer), size);
    pass(buffer, size, seed);
    CU(cuMemFree_v2, W(buffer));
}

static size_t available(void) {
    size_t left, total;
    CU(cuMemGetInfo_v2, W(&left), W(&total));
    return left;
}

/* The sender unmaps what the receiver has freed though neither calls MPI again. */
static void nothing_is_kept(void) {
    enum { LARGE = 128 << 20 };
    const volatile long *imports = driver_symbol("standin_imports"), *to_host = driver_symbol("standin_bytes_to_host");
    long staged = to_host ? *to_host : 0;
    char *buffer;
    MPI_Barrier(MPI_COMM_WORLD);
    size_t before = available();
    MPI_Barrier(MPI_COMM_WORLD);
    CU(cuMemAlloc_v2, W(&buffer), LARGE);
    pass(buffer, 1 << 20, 0);
    CU(cuMemFree_v2, W(buffer));
    CHECK(!to_host || *to_host == staged);
    for (int waited = 0; imports ? *imports > 0 : available() + LARGE / 2 < before; waited++) CHECK(waited < 2000), usleep(10000);
}

int main(void) {
    void *context, *popped;
    MPI_Init(NULL, NULL);
    rank = world_rank(), host = malloc(4 << 20);
    enter();
    for (int i = 0; i < 40; i++) pass_fresh(i % 4 ? 3 << 20 : 100000 + 50000 * i, i);
    nothing_is_kept();

    char *older = allocate(DEVICE, 1 << 20);
    for (int i = 0; i < 2; i++) {
        CU(cuCtxCreate_v2, W(&context), 0, 0);
        pass_fresh(1 << 20, i), pass_fresh(100, i);
        pass(older, 1 << 20, i), pass(older, 30000, i);
        CU(cuCtxPopCurrent_v2, W(&popped));
        CU(cuCtxDestroy_v2, W(context));
    }

    /* The pauses have the reset meet the timer that unmaps. */
    for (int pause = 0; pause <= 60; pause += 20) {
        pass_fresh(1 << 20, pause), pass_fresh(30000, pause);
        pass(allocate(STREAM_ORDERED, 1 << 20), 1 << 20, pause);
        usleep(1000 * pause);
        leave();
        CU(cuDevicePrimaryCtxReset_v2, 0);
        if (pause < 60) start_driver(), enter();
    }
    return finish();
}
