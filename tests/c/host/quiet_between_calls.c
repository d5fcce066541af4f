/* ranks: 1 */
/* While the program computes between calls, the runtime's threads sleep, and only its monitor has a wide timer slack. */
#include "process.h"
#include <sys/prctl.h>

static long long switches(void) {
    int ids[MOST_THREADS];
    long long sum = 0;
    for (int i = other_threads(ids) - 1; i >= 0; i--) sum += status_field(ids[i], "voluntary_ctxt_switches", 10);
    return sum;
}

int main(void) {
    int slack = prctl(PR_GET_TIMERSLACK);
    MPI_Init(NULL, NULL);
    CHECK(prctl(PR_GET_TIMERSLACK) == slack);
    long long before = switches();
    double start = MPI_Wtime();
    for (int step = 0; step < 2000; step++) {
        for (double end = MPI_Wtime() + 100e-6; MPI_Wtime() < end;) continue;
        CHECK(echo(step, 0) == step);
    }
    /* A monitor that took the processor at each step would make thousands. While calls come there is a tick every 8 ms. */
    CHECK(switches() - before < 100 + 400 * (MPI_Wtime() - start));

    make_garbage(100000);
    int ids[MOST_THREADS], readable = 0, wide = 0;
    for (int i = other_threads(ids) - 1; i >= 0; i--) {
        char path[64];
        long theirs;
        snprintf(path, sizeof path, "/proc/%d/timerslack_ns", ids[i]);
        FILE *file = fopen(path, "r");
        if (file && fscanf(file, "%ld", &theirs) == 1) readable++, wide += theirs != slack;
        if (file) fclose(file);
    }
    CHECK(wide == (readable > 0)); /* reading another thread's slack takes CAP_SYS_NICE */
    return finish();
}
