/* Runs a collective in its blocking, nonblocking and persistent forms. The program supplies
 * prepare(), which fills the buffers, and passes the check of the result. */
#ifndef FORMS_H
#define FORMS_H

#include "check.h"

#define FORMS(blocking, nonblocking, persistent, right, ...)   \
    do {                                                       \
        MPI_Request request;                                   \
        prepare();                                             \
        OK(blocking(__VA_ARGS__));                             \
        CHECK(right);                                          \
        prepare();                                             \
        OK(nonblocking(__VA_ARGS__, &request));                \
        OK(MPI_Wait(&request, MPI_STATUS_IGNORE));             \
        CHECK(right);                                          \
        OK(persistent(__VA_ARGS__, MPI_INFO_NULL, &request));  \
        for (int start = 0; start < 2; start++) {              \
            prepare();                                         \
            OK(MPI_Start(&request));                           \
            OK(MPI_Wait(&request, MPI_STATUS_IGNORE));         \
            CHECK(right);                                      \
        }                                                      \
        OK(MPI_Request_free(&request));                        \
    } while (0)

#endif
