/* What the tests of this folder ask the kernel about their own process. */
#define _GNU_SOURCE
#include "check.h"

#include <dirent.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_THREADS = 256 };

/* Lists the threads other than the first. */
static inline int other_threads(int ids[MOST_THREADS]) {
    int n = 0;
    DIR *folder = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(folder)) && n < MOST_THREADS;)
        if (atoi(entry->d_name) > 0 && atoi(entry->d_name) != getpid()) ids[n++] = atoi(entry->d_name);
    closedir(folder);
    return n;
}

static inline unsigned long long status_field(int thread, const char *name, int base) {
    char line[256];
    unsigned long long value = 0;
    snprintf(line, sizeof line, "/proc/self/task/%d/status", thread);
    FILE *file = fopen(line, "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, name, strlen(name)) == 0) value = strtoull(line + strlen(name) + 1, NULL, base);
    if (file) fclose(file);
    return value;
}

/* Each error has a text on Go's heap, so enough of them run the collector. */
static inline void make_garbage(int rounds) {
    char bytes[1] = {0};
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(MPI_COMM_SELF, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (int i = 0; i < rounds; i++) FAILS(MPI_ERR_RANK, MPI_Send(bytes, 1, MPI_BYTE, 1 + i, 0, MPI_COMM_SELF));
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
}

static inline int echo(int value, int tag) {
    int back = 0;
    MPI_Sendrecv(&value, 1, MPI_INT, 0, tag, &back, 1, MPI_INT, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    return back;
}
