/* ranks: 1 */
/* A name's length counts its terminator; no buffer or length 0 only asks for it; a short buffer truncates. */
#include "check.h"

static int get_name(int index, char *name, int *length) {
    int verbosity, binding, scope, description_length = 0;
    MPI_Datatype type;
    MPI_T_enum values;
    return MPI_T_cvar_get_info(index, name, length, &verbosity, &type, &values, NULL, &description_length,
                               &binding, &scope);
}

int main(void) {
    int provided, count;
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    MPI_Init(NULL, NULL);
    OK(MPI_T_cvar_get_num(&count));
    for (int i = 0; i < count; i++) {
        char name[1024], small[4] = "###";
        int needed = 99, length = sizeof name, zero = 0, two = 2;
        int result = get_name(i, NULL, &needed);
        if (result == MPI_T_ERR_INVALID_INDEX) continue; /* an inactive variable */
        OK(result);
        OK(get_name(i, name, &length));
        CHECK(length == needed && length == (int)strlen(name) + 1);
        OK(get_name(i, small, &zero));
        CHECK(zero == needed && small[0] == '#');
        OK(get_name(i, small, NULL));
        CHECK(small[0] == '#');
        OK(get_name(i, small, &two));
        CHECK(small[0] == name[0] && small[1] == 0 && small[2] == '#');
    }
    OK(MPI_T_finalize());
    return finish();
}
