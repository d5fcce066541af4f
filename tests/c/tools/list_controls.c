/* Prints the names of the control variables, without starting MPI. */
#include "check.h"

int main(void) {
    int provided, count;
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    OK(MPI_T_cvar_get_num(&count));
    for (int i = 0; i < count; i++) {
        char name[128];
        OK(MPI_T_cvar_get_info(i, name, &(int){sizeof name}, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
        puts(name);
    }
    return MPI_T_finalize();
}
