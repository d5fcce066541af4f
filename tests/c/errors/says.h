/* An assertion on an error's class and words. */
#ifndef SAYS_H
#define SAYS_H

#include "check.h"

static inline int says(int code, int class, const char *words) {
    char text[MPI_MAX_ERROR_STRING];
    int length, actual;
    MPI_Error_class(code, &actual);
    MPI_Error_string(code, text, &length);
    if (actual == class && strstr(text, words) && length == (int)strlen(text)) return 1;
    fprintf(stderr, "the error was: %s\n", text);
    return 0;
}

#define SAYS(class, words, call) CHECK(says(call, class, words))

static inline void return_errors(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

#endif
