// What the C files of this package share.
#include "call.h"

// Exported from Go.
void mpigoAdoptThread(int threads);

#pragma GCC visibility push(hidden)

// Set while this thread may cross: it has been taken in, and is not in Go already.
extern __thread int mpigo_thread_ready __attribute__((tls_model("initial-exec")));

// Makes the calling thread fit to run Go, starting the runtime for the first. It does not
// return where Go cannot run: in a forked child, or in a signal handler that interrupted a call.
void mpigo_prepare_thread(const char *procedure, struct mpigo_call *call);

// Tells whether Go can run here, that is, whether mpigo_prepare_thread would return.
int mpigo_thread_may_cross(void);

void mpigo_start_runtime(const char *procedure);

// Runs start, which installs Go's signal handlers, and leaves the program's in charge.
void mpigo_share_signals(void (*start)(void));

// Prints a line with system calls alone, as a signal handler may, and ends the process.
void mpigo_die(int status, const char *format, ...) __attribute__((noreturn, format(printf, 2, 3)));

#pragma GCC visibility pop
