/* ranks: 1 */
/* Every thread has a copy of the thread-local data, which may be larger than a stack. */
#include "process.h"

static __thread char scratch[24 << 20];

int main(int argc, char **argv) {
    scratch[argc] = 1;
    MPI_Init(&argc, &argv);
    make_garbage(100000);
    CHECK(scratch[argc] == 1);
    return finish();
}
