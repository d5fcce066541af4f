/* For gprof: its timer's signals come while the library collects garbage, and must land on this thread. */
#include "process.h"

__attribute__((noinline)) void compute(void) {
    for (volatile int i = 0; i < 20000000; i = i + 1) continue;
}

int main(void) {
    MPI_Init(NULL, NULL);
    for (int step = 0; step < 5; step++) {
        make_garbage(100000);
        compute();
    }
    return finish();
}
