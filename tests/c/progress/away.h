/* Each program here has one rank stay outside MPI until the other has got its work done, which it learns through a file. */
#define _GNU_SOURCE
#include "check.h"

#include <unistd.h>

static inline void raise_flag(const char *name) { CHECK(fclose(fopen(name, "w")) == 0); }

/* The job's time limit ends this if the flag never comes. */
static inline void stay_away_until(const char *name) {
    while (unlink(name) != 0) usleep(1000);
}
