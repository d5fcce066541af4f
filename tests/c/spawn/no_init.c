/* ranks: 1 3 */
/* Spawning a program that does not use MPI fails as soon as it has exited, and the job goes on. */
#include "check.h"

int main(void) {
    char text[MPI_MAX_ERROR_STRING];
    int length, codes[2];
    MPI_Comm inter;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    FAILS(MPI_ERR_SPAWN, MPI_Comm_spawn("true", MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, codes));
    MPI_Error_string(MPI_ERR_SPAWN, text, &length);
    CHECK(inter == MPI_COMM_NULL && codes[1] == MPI_ERR_SPAWN && strstr(text, "spawn true") && strstr(text, "exited without calling MPI_Init"));
    return finish();
}
