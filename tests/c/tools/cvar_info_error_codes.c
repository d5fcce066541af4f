/* ranks: 1 */
/* An index out of range gives MPI_T_ERR_INVALID_INDEX. Outside MPI_T_init_thread and MPI_T_finalize
   the result is MPI_T_ERR_NOT_INITIALIZED, whether or not MPI itself is initialized.
   This is our own promise: MPI 5.0 names these codes but does not require the checks. */
#include "check.h"

static int describe(int index) {
    int name_length = 0, description_length = 0, verbosity, binding, scope;
    MPI_Datatype type;
    MPI_T_enum values;
    return MPI_T_cvar_get_info(index, NULL, &name_length, &verbosity, &type, &values, NULL, &description_length,
                               &binding, &scope);
}

int main(void) {
    int provided, count, before_init = describe(0);
    MPI_Init(NULL, NULL);
    CHECK(before_init == MPI_T_ERR_NOT_INITIALIZED);
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    OK(MPI_T_cvar_get_num(&count));
    CHECK(describe(count) == MPI_T_ERR_INVALID_INDEX);
    OK(MPI_T_finalize());
    CHECK(describe(0) == MPI_T_ERR_NOT_INITIALIZED);
    return finish();
}
