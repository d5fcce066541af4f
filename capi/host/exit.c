// Lets Go have a last word when the process exits.
#include "runtime.h"

#include <stdlib.h>

void mpigoExiting(void);

static void on_process_exit(void) {
    if (!mpigo_thread_may_cross()) return;
    if (!mpigo_thread_ready) mpigo_prepare_thread("exit", NULL);
    mpigo_current_call = NULL;
    mpigoExiting();
}

__attribute__((visibility("hidden"))) void mpigo_watch_exit(void) { atexit(on_process_exit); }
