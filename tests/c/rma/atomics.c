/* ranks: 1 4 */
/* also with: MPIGO_RMA_SHARED_MEMORY=0 */
/* also with: MPIGO_SHM_KERNEL_COPY=0 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* Accumulates from all ranks at once lose nothing and keep each rank's order, whichever way each goes. */
#include "windows.h"
#include <stddef.h>

enum { ROUNDS = 100, LONG = 10000 };

struct pair { double value; int index; };

struct memory {
    long counter, swapped, ordered[64][3];
    struct pair best[3000];
    double sums[2 * LONG];
};

#define AT(field) (w->starts[0] + (MPI_Aint)offsetof(struct memory, field))

static void count(const struct window *w) {
    long one = 1, ticket, last = -1, tickets = 0, total = (long)ROUNDS * w->ranks;
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Fetch_and_op(&one, &ticket, MPI_LONG, 0, AT(counter), MPI_SUM, w->win);
        MPI_Win_flush_local(0, w->win);
        CHECK(ticket > last);
        tickets += last = ticket;
        for (long expected = 0, next, seen;; expected = seen) {
            next = expected + 1;
            MPI_Compare_and_swap(&next, &expected, &seen, MPI_LONG, 0, AT(swapped), w->win);
            MPI_Win_flush(0, w->win);
            if (seen == expected) break;
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK(tickets == total * (total - 1) / 2);
    MPI_Fetch_and_op(NULL, &ticket, MPI_LONG, 0, AT(swapped), MPI_NO_OP, w->win);
    MPI_Win_flush(0, w->win);
    CHECK(ticket == total);
}

/* A strided accumulate goes as messages where a plain one goes through the kernel. */
static void keep_order(const struct window *w) {
    static long values[ROUNDS][2], before[ROUNDS][3], after[ROUNDS];
    MPI_Aint mine = AT(ordered) + w->rank * sizeof(long[3]);
    MPI_Datatype ends;
    MPI_Type_vector(2, 1, 2, MPI_LONG, &ends), MPI_Type_commit(&ends);
    for (int i = 0; i < ROUNDS; i++) {
        values[i][0] = values[i][1] = i + 1;
        MPI_Accumulate(values[i], 2, MPI_LONG, 0, mine, 1, ends, MPI_REPLACE, w->win);
        MPI_Get_accumulate(values[i], 1, MPI_LONG, before[i], 3, MPI_LONG, 0, mine, 3, MPI_LONG, MPI_PROD, w->win);
        MPI_Get_accumulate_c(NULL, 0, MPI_DATATYPE_NULL, &after[i], 1, MPI_LONG, 0, mine, 1, MPI_LONG, MPI_NO_OP, w->win);
        if (i % 3 == 0) MPI_Win_flush(0, w->win);
    }
    MPI_Win_flush(0, w->win);
    for (long i = 0; i < ROUNDS; i++)
        CHECK(before[i][0] == i + 1 && before[i][1] == 0 && before[i][2] == i + 1 && after[i] == (i + 1) * (i + 1));
    MPI_Type_free(&ends);
}

static void sum(const struct window *w) {
    static double ramp[2 * LONG], old[2][2 * LONG];
    MPI_Datatype even;
    MPI_Request requests[4];
    MPI_Type_vector(LONG, 1, 2, MPI_DOUBLE, &even), MPI_Type_commit(&even);
    for (int i = 0; i < 2 * LONG; i++) ramp[i] = i + 1;
    MPI_Accumulate_c(ramp, 2 * LONG, MPI_DOUBLE, 0, AT(sums), 2 * LONG, MPI_DOUBLE, MPI_SUM, w->win);
    MPI_Raccumulate(ramp, 1, even, 0, AT(sums), 1, even, MPI_SUM, w->win, &requests[0]);
    MPI_Raccumulate_c(ramp + 1, 1, even, 0, AT(sums[1]), 1, even, MPI_SUM, w->win, &requests[1]);
    MPI_Rget_accumulate(ramp, 1, even, old[0], 1, even, 0, AT(sums), 1, even, MPI_SUM, w->win, &requests[2]);
    MPI_Rget_accumulate_c(ramp + 1, 1, even, old[1], LONG, MPI_DOUBLE, 0, AT(sums[1]), 1, even, MPI_SUM, w->win, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2 * LONG; i++) {
        double times = (i % 2 ? old[1][i / 2] : old[0][i]) / ramp[i];
        CHECK(times == (int)times && times >= 2 && times < 3 * w->ranks);
    }
    settle(w);
    for (int i = 0; i < 2 * LONG && w->rank == 0; i++) CHECK(((struct memory *)w->base)->sums[i] == 3 * w->ranks * ramp[i]);
    MPI_Type_free(&even);
}

static void locate(const struct window *w) {
    static struct pair mine[3000];
    for (int i = 0; i < 3000; i++) mine[i] = (struct pair){i % w->ranks == w->rank ? 2 : 1, w->rank};
    MPI_Accumulate(mine, 3000, MPI_DOUBLE_INT, 0, AT(best), 3000, MPI_DOUBLE_INT, MPI_MAXLOC, w->win);
    settle(w);
    const struct pair *best = ((struct memory *)w->base)->best;
    for (int i = 0; i < 3000 && w->rank == 0; i++) CHECK(best[i].value == 2 && best[i].index == i % w->ranks);
}

int main(void) {
    MPI_Init(NULL, NULL);
    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct window w = open_window(kind, sizeof(struct memory));
        MPI_Win_lock_all(0, w.win);
        count(&w), keep_order(&w), sum(&w), locate(&w);
        MPI_Win_unlock_all(w.win);
        close_window(&w);
    }
    return finish();
}
