// What the C files of this package share.
#include "call.h"

#include <signal.h>
#include <sys/types.h>

// Exported from Go.
void mpigoAdoptThread(int threads);

#pragma GCC visibility push(hidden)

// Set while this thread may cross: it has been taken in, and is not in Go already.
extern __thread int mpigo_thread_ready __attribute__((tls_model("initial-exec")));

// Makes the calling thread fit to run Go, starting the runtime for the first. It does not
// return in a signal handler that interrupted a call.
void mpigo_prepare_thread(const char *procedure, struct mpigo_call *call);

// Tells whether Go can run here: this is no forked child, and no such signal handler.
int mpigo_thread_may_cross(void);

// The threads that have called and are still alive.
extern int mpigo_calling_threads;

// Set in a child that was forked after the runtime had started. Go cannot run there.
extern int mpigo_forked;

// Serves a call in such a child, or ends it with a message.
word mpigo_serve_in_child(const char *procedure, struct mpigo_call *call);

void mpigo_start_runtime(const char *procedure);

// Must come before the runtime's first thread is made.
void mpigo_prepare_runtime_threads(void);
size_t mpigo_runtime_stack_size(void);

// Starts a thread of the library's that never runs Go. It blocks every signal.
int mpigo_start_plain_thread(void *(*body)(void *));

// Go unblocks some signals on each thread that it takes in. These undo that before any of them can arrive.
// Both are called with every signal blocked: the first at the start of a thread of Go's, and the second,
// which calls mpigoAdoptThread, on one of the program's.
void mpigo_guard_own_mask(void);
void mpigo_adopt_thread(int threads);

// Ends the process when the program has no thread left, as it would end without the library's.
void mpigo_watch_for_last_thread(void);

// Runs start, which installs Go's signal handlers, and leaves the program's in charge.
void mpigo_share_signals(void (*start)(void));

// This thread's latest call, which is gone once that has returned.
extern __thread struct mpigo_call *mpigo_current_call __attribute__((tls_model("initial-exec")));
extern void **mpigo_latest_caller; // where mpigo stat looks
extern int mpigo_rank;             // -1 until it is known
extern int mpigo_runtime_threads;  // those of the library's that are surely alive

// Returns the return address in the program of one of this thread's calls, or NULL.
void *mpigo_caller_of(const struct mpigo_call *call);
int mpigo_is_own_code(const void *address);

// Prints a backtrace from the handler of a signal that the process is about to die of.
void mpigo_report_crash(int number, const siginfo_t *info);

// Prints a line with system calls alone, as a signal handler may, and ends the process.
void mpigo_die(int status, const char *format, ...) __attribute__((noreturn, format(printf, 2, 3)));

#pragma GCC visibility pop
