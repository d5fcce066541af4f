/* A solver that loses a rank, and still gets the right answer.
 *
 *     mpicc examples/survivor.c -o survivor && mpiexec --with-ft ulfm -n 4 ./survivor
 *
 * Heat spreads round a ring. Every so often each rank saves its part, and gives the next rank a copy. After a death the others
 * spawn a replacement, which gets its part from that copy, and all go back to the last save. Neighbours must not die together. */
#include <mpi.h>
#include <mpi-ext.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { CELLS = 1000, STEPS = 200, SAVE_EVERY = 20, FATAL_STEP = 130, FATAL_RANK = 1 };

struct part { int step; double heat[CELLS + 2]; }; /* with a cell of each neighbour's */

static MPI_Comm ring;
static int rank, size, next, previous;
static struct part now, saved, previous_saved;

static void join(MPI_Comm comm) {
    ring = comm;
    MPI_Comm_set_errhandler(ring, MPI_ERRORS_RETURN);
    MPI_Comm_rank(ring, &rank);
    MPI_Comm_size(ring, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
}

static int pass(void *out, int to, void *in, int from, int bytes) {
    return MPI_Sendrecv(out, bytes, MPI_BYTE, to, 0, in, bytes, MPI_BYTE, from, 0, ring, MPI_STATUS_IGNORE);
}

/* Tells all survivors alike whether every rank has succeeded. One that has not first releases those that wait for it. */
static int all_succeed(int error) {
    int success = error == MPI_SUCCESS;
    if (!success) MPIX_Comm_revoke(ring);
    return MPIX_Comm_agree(ring, &success) == MPI_SUCCESS && success;
}

static int advance(void) {
    double *heat = now.heat, old[CELLS + 2];
    int error = pass(&heat[CELLS], next, &heat[0], previous, sizeof(double));
    if (!error) error = pass(&heat[1], previous, &heat[CELLS + 1], next, sizeof(double));
    memcpy(old, heat, sizeof old);
    for (int i = 1; i <= CELLS; i++) heat[i] = (old[i - 1] + 2 * old[i] + old[i + 1]) / 4;
    now.step++;
    return error;
}

/* Keeps the present state, unless the steps before or the saving have failed anywhere. */
static int save(int error) {
    struct part arrived;
    if (!error) error = pass(&now, next, &arrived, previous, sizeof now);
    if (!all_succeed(error)) return 0;
    saved = now;
    previous_saved = arrived;
    return 1;
}

/* Survivors and replacements take their places in a new ring, and go back to the last save. */
static void restore(MPI_Comm both, int is_new) {
    MPI_Comm merged, ordered;
    struct part mine;
    MPI_Intercomm_merge(both, is_new, &merged);
    MPI_Comm_split(merged, 0, rank, &ordered);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&both);
    join(ordered);
    pass(&previous_saved, previous, &mine, next, sizeof mine);
    now = is_new ? mine : saved;
    if (!save(MPI_SUCCESS)) MPI_Abort(ring, 1);
}

static void replace_the_dead(char *program) {
    MPI_Comm survivors, both;
    MPI_Group before, after, dead;
    int deaths, survivor;
    MPIX_Comm_shrink(ring, &survivors);
    MPI_Comm_set_errhandler(survivors, MPI_ERRORS_ARE_FATAL); /* a death during the repair ends the job */
    MPI_Comm_group(ring, &before);
    MPI_Comm_group(survivors, &after);
    MPI_Group_difference(before, after, &dead);
    MPI_Group_size(dead, &deaths);
    MPI_Comm_spawn(program, MPI_ARGV_NULL, deaths, MPI_INFO_NULL, 0, survivors, &both, MPI_ERRCODES_IGNORE);
    MPI_Comm_rank(survivors, &survivor);
    for (int i = 0, place; survivor == 0 && i < deaths; i++) {
        MPI_Group_translate_ranks(dead, 1, &i, before, &place);
        MPI_Send(&place, 1, MPI_INT, i, 0, both);
        printf("replacing rank %d, and going back to step %d\n", place, saved.step);
    }
    MPI_Group_free(&before);
    MPI_Group_free(&after);
    MPI_Group_free(&dead);
    MPI_Comm_free(&survivors);
    MPI_Comm_free(&ring);
    restore(both, 0);
}

int main(int argc, char **argv) {
    MPI_Comm parent, copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    int doomed = parent == MPI_COMM_NULL && argc == 1; /* with any argument, nobody dies */
    if (parent == MPI_COMM_NULL) {
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        join(copy);
        for (int i = 1; i <= CELLS; i++) now.heat[i] = (rank * CELLS + i) % 97;
        if (!save(MPI_SUCCESS)) MPI_Abort(ring, 1);
    } else {
        MPI_Recv(&rank, 1, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
        restore(parent, 1);
    }
    while (saved.step < STEPS) {
        int error = MPI_SUCCESS;
        for (int i = 0; i < SAVE_EVERY && !error; i++) {
            if (doomed && rank == FATAL_RANK && now.step == FATAL_STEP) raise(SIGKILL);
            error = advance();
        }
        if (!save(error)) replace_the_dead(argv[0]);
    }
    double squares = 0, total = 0;
    for (int i = 1; i <= CELLS; i++) squares += now.heat[i] * now.heat[i];
    if (MPI_Reduce(&squares, &total, 1, MPI_DOUBLE, MPI_SUM, 0, ring) != MPI_SUCCESS) MPI_Abort(ring, 1);
    if (rank == 0) printf("after %d steps the sum of squares is %.6f\n", now.step, total);
    MPI_Comm_free(&ring);
    return MPI_Finalize();
}
