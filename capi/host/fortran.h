// What the Fortran entry points need from Go: the caller's ABI as tables, and a way to raise errors.
#ifndef MPIGO_FORTRAN_H
#define MPIGO_FORTRAN_H

#include "call.h"

#pragma GCC visibility push(hidden)

// In the order of abi.HandleTypes.
enum mpigo_handle_type {
    MPIGO_OP, MPIGO_COMM, MPIGO_GROUP, MPIGO_WIN, MPIGO_FILE, MPIGO_SESSION, MPIGO_MESSAGE, MPIGO_INFO,
    MPIGO_ERRHANDLER, MPIGO_REQUEST, MPIGO_DATATYPE, MPIGO_HANDLE_TYPES
};
enum mpigo_abi { MPIGO_STANDARD, MPIGO_MPICH, MPIGO_OPEN_MPI };
enum { MPIGO_INDEXED_HANDLES = 128 };

// host.Dialect mirrors it.
struct mpigo_dialect {
    word abi;
    word indexed; // Fortran handles below this are indices into handles; all others are the C handle
    word first_user_handle;
    word status_size;
    word status_ignore, in_place, buffer_automatic, unweighted, weights_empty;
    word cartesian, graph;
    word refusal; // the number of the Go procedure behind mpigo_refuse
    word handles[MPIGO_HANDLE_TYPES][MPIGO_INDEXED_HANDLES];
};
extern struct mpigo_dialect mpigo_dialect;

// Starts the runtime if need be, which fills mpigo_dialect.
void mpigo_learn_dialect(void);

// Raises MPI_ERR_ARG with this text on behalf of a procedure, and returns the code.
int mpigo_refuse(const char *procedure, const char *text);

// Has a function told when a request starts, completes and ends, whichever language does that. It may not call MPI. mpi.Moment mirrors the moments.
enum mpigo_moment { MPIGO_STARTING, MPIGO_COMPLETED, MPIGO_ENDED };
void mpigo_follow_request(word request, void (*follower)(void *state, enum mpigo_moment), void *state);

// Says that this thread's next attribute call with this argument comes from Fortran. The call goes
// through the C name, where a tool may make calls of its own first; hence the argument.
enum mpigo_language { MPIGO_C, MPIGO_FORTRAN_INTEGERS, MPIGO_FORTRAN_ADDRESSES };
void mpigo_speak(enum mpigo_language language, word argument);
enum mpigo_language mpigo_language_of(word argument);
extern int mpigo_fortran_spoken;

#pragma GCC visibility pop

#endif
