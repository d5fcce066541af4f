// What the C files of this package share.
#include "call.h"

// Exported from Go.
void mpigoServe(struct mpigo_call *call);
void mpigoAdoptThread(int threads);

#pragma GCC visibility push(hidden)

extern __thread int mpigo_thread_ready __attribute__((tls_model("initial-exec")));

// Makes the calling thread fit to run Go, starting the runtime for the first.
void mpigo_prepare_thread(const char *procedure);

#pragma GCC visibility pop
