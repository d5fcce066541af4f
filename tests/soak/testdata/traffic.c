/* traffic SECONDS SEED: random traffic from several threads, under a timer's signals, with every byte
   checked. Between bouts one rank naps while all others wait, which must not pass for a deadlock; and all stay away
   for random times with operations under way, so that they come back at any point of the progress made for them. */
#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>
#include <unistd.h>

enum { THREADS = 3, STEPS = 40, LARGEST = 1 << 21 };

static int rank, size;

/* The threads of one number, one in each rank, draw the same steps. */
static struct worker {
    MPI_Comm comm;
    MPI_Win win;
    uint64_t random;
    unsigned char out[LARGEST], in[LARGEST], *exposed;
} workers[THREADS];

static unsigned draw(struct worker *w, unsigned below) {
    w->random = w->random * 6364136223846793005u + 1442695040888963407u;
    return (w->random >> 33) % below;
}

static unsigned char pattern(int from, unsigned salt, int i) { return (i + salt) * 2654435761u >> 24 ^ from; }

static void expect(const unsigned char *got, int bytes, int stride, int from, unsigned salt) {
    for (int i = 0; i < bytes; i += stride) CHECK(got[i] == pattern(from, salt, i));
}

static void step(struct worker *w) {
    int bytes = draw(w, (1 << draw(w, 22)) + 1), tag = draw(w, 1000), distance = draw(w, size), stride = 1;
    int to = (rank + distance) % size, from = (rank + size - distance) % size;
    unsigned salt = draw(w, 1 << 30);
    MPI_Request requests[2];
    MPI_Datatype gaps;
    MPI_Message message;
    for (int i = 0; i < bytes; i++) w->out[i] = pattern(rank, salt, i);
    switch (draw(w, 7)) {
    case 0:
        MPI_Sendrecv(w->out, bytes, MPI_BYTE, to, tag, w->in, LARGEST, MPI_BYTE, from, MPI_ANY_TAG, w->comm, MPI_STATUS_IGNORE);
        break;
    case 1:
        MPI_Issend(w->out, bytes, MPI_BYTE, to, tag, w->comm, &requests[0]);
        MPI_Mprobe(from, tag, w->comm, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(w->in, bytes, MPI_BYTE, &message, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        break;
    case 2:
        stride = 3;
        MPI_Type_vector((bytes + 2) / 3, 1, stride, MPI_BYTE, &gaps);
        MPI_Type_commit(&gaps);
        MPI_Sendrecv(w->out, 1, gaps, to, tag, w->in, 1, gaps, from, tag, w->comm, MPI_STATUS_IGNORE);
        MPI_Type_free(&gaps);
        break;
    case 3:
        from = distance;
        memcpy(w->in, w->out, bytes);
        MPI_Ibcast(w->in, bytes, MPI_BYTE, from, w->comm, &requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        break;
    case 4:
        MPI_Allreduce(w->out, w->in, bytes, MPI_BYTE, MPI_BXOR, w->comm);
        for (int other = 0; other < size; other++)
            for (int i = 0; other != from && i < bytes; i++) w->in[i] ^= pattern(other, salt, i);
        break;
    case 5:
        MPI_Win_fence(0, w->win);
        MPI_Put(w->out, bytes, MPI_BYTE, to, 0, bytes, MPI_BYTE, w->win);
        MPI_Win_fence(0, w->win);
        memcpy(w->in, w->exposed, bytes);
        break;
    default: {
        MPI_Comm brief;
        MPI_Comm_dup(w->comm, &brief);
        MPI_Sendrecv(w->out, bytes, MPI_BYTE, to, tag, w->in, bytes, MPI_BYTE, MPI_ANY_SOURCE, tag, brief, MPI_STATUS_IGNORE);
        MPI_Comm_free(&brief);
    }
    }
    expect(w->in, bytes, stride, from, salt);
}

static void *bout(void *worker) {
    for (int i = 0; i < STEPS; i++) step(worker);
    return NULL;
}

static void absence(struct worker *w) {
    int bytes = draw(w, (1 << draw(w, 21)) + 1), to = (rank + 1) % size, from = (rank + size - 1) % size, sum;
    unsigned salt = draw(w, 1 << 30);
    MPI_Request requests[3];
    MPI_Barrier(w->comm); /* a neighbour may still be reading its window */
    for (int i = 0; i < bytes; i++) w->out[i] = pattern(rank, salt, i);
    MPI_Irecv(w->in, bytes, MPI_BYTE, from, 0, w->comm, &requests[0]);
    MPI_Isend(w->out, bytes, MPI_BYTE, to, 0, w->comm, &requests[1]);
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, w->comm, &requests[2]);
    for (double back = MPI_Wtime() + random() % 40 * 1e-3; MPI_Wtime() < back;) usleep(500);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, to, 0, w->win);
    MPI_Put(w->out, bytes, MPI_BYTE, to, 0, bytes, MPI_BYTE, w->win);
    MPI_Win_unlock(to, w->win);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(w->comm);
    expect(w->in, bytes, 1, from, salt);
    expect(w->exposed, bytes, 1, from, salt);
    CHECK(sum == size * (size - 1) / 2);
    MPI_Barrier(w->comm);
}

static void tick(int number) { (void)number; }

static long resident_kib(void) {
    long pages = 0;
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(sizes && fscanf(sizes, "%*d %ld", &pages) == 1);
    fclose(sizes);
    return pages * (getpagesize() / 1024);
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    rank = world_rank();
    srandom(atol(argv[2]) * size + rank);
    for (int t = 0; t < THREADS; t++) {
        workers[t].random = atol(argv[2]) * THREADS + t;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[t].comm);
        MPI_Win_allocate(LARGEST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &workers[t].exposed, &workers[t].win);
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    printf("process %d\n", getpid());
    fflush(stdout);

    double end = MPI_Wtime() + atof(argv[1]);
    for (long bouts = 1, news[2] = {0, 0}; !news[0]; bouts++) {
        pthread_t threads[THREADS];
        for (int t = 1; t < THREADS; t++) CHECK(pthread_create(&threads[t], NULL, bout, &workers[t]) == 0);
        bout(&workers[0]);
        for (int t = 1; t < THREADS; t++) pthread_join(threads[t], NULL);
        for (int i = 0; i < 4; i++) absence(&workers[0]);
        if (bouts % 16 == 1 && bouts / 16 % size == rank)
            for (double awake = MPI_Wtime() + 0.8; MPI_Wtime() < awake;) usleep(10000);
        news[0] = MPI_Wtime() > end, news[1] = resident_kib();
        MPI_Allreduce(MPI_IN_PLACE, news, 2, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
        if (rank == 0) printf("resident %ld\n", news[1]);
    }
    for (int t = 0; t < THREADS; t++) MPI_Win_free(&workers[t].win);
    return finish();
}
