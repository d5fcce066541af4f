// A process ends, with status 0, when its last thread does. Ours never end, so once main has called
// pthread_exit, somebody has to notice that only they are left.
#define _GNU_SOURCE
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int watching;

// The first thread stays in the count, as a zombie, until the process ends.
static int program_has_ended(void) {
    int before = __atomic_load_n(&mpigo_runtime_threads, __ATOMIC_SEQ_CST), threads = 0;
    char line[256], state = 0;
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) return 0;
    while (fgets(line, sizeof line, status)) {
        sscanf(line, "State: %c", &state);
        sscanf(line, "Threads: %d", &threads);
    }
    fclose(status);
    return state == 'Z' && threads == before + 1 && before == __atomic_load_n(&mpigo_runtime_threads, __ATOMIC_SEQ_CST);
}

// While a thread that has called MPI is alive there is nothing to look for, and its exit starts the watch again.
static int must_go_on(void) {
    if (!__atomic_load_n(&mpigo_calling_threads, __ATOMIC_SEQ_CST)) return 1;
    __atomic_store_n(&watching, 0, __ATOMIC_SEQ_CST);
    return !__atomic_load_n(&mpigo_calling_threads, __ATOMIC_SEQ_CST) && !__atomic_exchange_n(&watching, 1, __ATOMIC_SEQ_CST);
}

static void *watch(void *unused) {
    enum { FIRST_PAUSE_NS = 1000 * 1000, LONGEST_PAUSE_NS = 256 * FIRST_PAUSE_NS };
    for (long pause = FIRST_PAUSE_NS; must_go_on(); pause = pause < LONGEST_PAUSE_NS ? 2 * pause : pause) {
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
        if (program_has_ended()) exit(0);
    }
    return unused;
}

void mpigo_watch_for_last_thread(void) {
    if (__atomic_exchange_n(&watching, 1, __ATOMIC_SEQ_CST)) return;
    if (mpigo_start_plain_thread(watch)) __atomic_store_n(&watching, 0, __ATOMIC_SEQ_CST);
}
