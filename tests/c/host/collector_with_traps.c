/* ranks: 1 */
/* Go's collector does arithmetic on the caller's thread, and must raise no trap there. */
#include "process.h"
#include <fenv.h>

int main(void) {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    MPI_Init(NULL, NULL);
    make_garbage(300000);
    CHECK(!fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
    return finish();
}
