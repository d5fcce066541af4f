/* One rank sets views by itself and writes the same numbers natively and in external32. Nobody calls MPI_Finalize. */
#include "check.h"

#include <complex.h>

int main(void) {
    const double pair[2] = {0.5, -3};
    const double complex number = 0.5 - 3 * I;
    const char *const representations[] = {"native", "external32"};
    MPI_File file;
    MPI_Init(NULL, NULL);
    OK(MPI_File_open(MPI_COMM_WORLD, "numbers", MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file));
    for (int i = 0; i < 4 && world_rank() == 0; i++) {
        MPI_Datatype type = i < 2 ? MPI_DOUBLE : MPI_C_DOUBLE_COMPLEX;
        OK(MPI_File_set_view(file, 16 * i, type, type, representations[i % 2], MPI_INFO_NULL));
        OK(MPI_File_write(file, i < 2 ? (const void *)pair : &number, i < 2 ? 2 : 1, type, MPI_STATUS_IGNORE));
    }
    OK(MPI_File_close(&file));
    return 0;
}
