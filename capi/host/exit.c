// Lets Go have a last word when the process exits.
#define _DEFAULT_SOURCE
#include "runtime.h"

#include <stdlib.h>

int mpigoExiting(int status);

static void on_process_exit(int status, void *unused) {
    if (!mpigo_thread_may_cross()) return;
    if (!mpigo_thread_ready) mpigo_prepare_thread("exit", NULL);
    mpigo_current_call = NULL;
    mpigo_thread_ready = 0;
    int final = mpigoExiting(status);
    mpigo_thread_ready = 1;
    if (final != status) exit(final); // the C library goes on with the remaining handlers
}

__attribute__((visibility("hidden"))) void mpigo_watch_exit(void) { on_exit(on_process_exit, NULL); }
