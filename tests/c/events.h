/* Ways to order ranks that do not pass through MPI. The job's time limit ends a wait for what never comes. */
#define _GNU_SOURCE
#include "check.h"

#include <signal.h>
#include <unistd.h>

static inline void raise_flag(const char *name) { CHECK(fclose(fopen(name, "w")) == 0); }

/* Takes the flag down again. */
static inline void stay_away_until(const char *name) {
    while (unlink(name) != 0) usleep(1000);
}

static inline void await_exit(pid_t process) {
    while (kill(process, 0) == 0) usleep(1000);
}
