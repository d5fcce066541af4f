/* ranks: 1 */
/* A session that asks for no thread level is safe for threads if something else uses MPI too. */
#include "check.h"

#include <string.h>

static int has_level(MPI_Session session, const char *level) {
    char value[64];
    int length = sizeof value, found;
    MPI_Info info;
    OK(MPI_Session_get_info(session, &info));
    OK(MPI_Info_get_string(info, "thread_level", &length, value, &found));
    OK(MPI_Info_free(&info));
    return found && !strcmp(value, level);
}

int main(void) {
    MPI_Session first, second;
    OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &first));
    OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &second));
    CHECK(has_level(first, "MPI_THREAD_SERIALIZED"));
    CHECK(has_level(second, "MPI_THREAD_MULTIPLE"));
    OK(MPI_Session_finalize(&second));
    OK(MPI_Session_finalize(&first));
    puts("ok");
    return 0;
}
