/* ranks: 1 3 */
/* also with: MPIGO_RMA_SHARED_MEMORY=0 */
/* also with: MPIGO_SHM_KERNEL_COPY=0 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* Puts and gets of every size and shape, in every kind of window and epoch, move exactly their bytes. */
#include "windows.h"

enum { MOST = 300000, ROOM = 2 * MOST + 1 };
enum epoch { FENCE, GROUP, LOCK, LOCK_ALL, EPOCHS };

static int out[ROOM], in[ROOM];

static void begin(const struct window *w, enum epoch epoch) {
    MPI_Group left = group_of(w->left), right = group_of(w->right);
    MPI_Barrier(MPI_COMM_WORLD);
    if (epoch == FENCE) MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    if (epoch == GROUP) MPI_Win_post(left, 0, w->win), MPI_Win_start(right, 0, w->win);
    if (epoch == LOCK) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->right, 0, w->win);
    if (epoch == LOCK_ALL) MPI_Win_lock_all(0, w->win);
    MPI_Group_free(&left), MPI_Group_free(&right);
}

static void end(const struct window *w, enum epoch epoch) {
    if (epoch == FENCE) MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    if (epoch == GROUP) {
        MPI_Win_complete(w->win);
        if (w->rank % 2) MPI_Win_wait(w->win);
        else for (int done = 0; !done;) MPI_Win_test(w->win, &done);
    }
    if (epoch == LOCK) MPI_Win_unlock(w->right, w->win), MPI_Barrier(MPI_COMM_WORLD);
    if (epoch == LOCK_ALL) MPI_Win_unlock_all(w->win), MPI_Barrier(MPI_COMM_WORLD);
}

/* Every other block of so many ints, or with 0 all of them. */
struct shape { int block, count; MPI_Datatype type; };

static struct shape shape_of(int n, int block) {
    struct shape s = {block, block ? 1 : n, MPI_INT};
    if (block) MPI_Type_vector(n / block, block, 2 * block, MPI_INT, &s.type), MPI_Type_commit(&s.type);
    return s;
}

static int place(struct shape s, int i) { return s.block ? i + i / s.block * s.block : i; }

/* Checks the n values, and that all else is 0; then clears them. */
static void take(int *memory, struct shape s, int n, int rank) {
    for (int i = 0; i < n; i++) CHECK(memory[place(s, i)] == 8 * i + rank + 1), memory[place(s, i)] = 0;
    for (int i = 0; i <= 2 * n; i++) CHECK(memory[i] == 0);
}

static void round_trip(const struct window *w, enum epoch epoch, int n, int here_block, int there_block) {
    struct shape here = shape_of(n, here_block), there = shape_of(n, there_block);
    MPI_Aint disp = w->starts[w->right];
    for (int i = 0; i < n; i++) out[place(here, i)] = 8 * i + w->rank + 1;
    begin(w, epoch);
    MPI_Put(out, here.count, here.type, w->right, disp, there.count, there.type, w->win);
    end(w, epoch);
    begin(w, epoch);
    MPI_Get(in, here.count, here.type, w->right, disp, there.count, there.type, w->win);
    if (here.block) MPI_Type_free(&here.type);
    if (there.block) MPI_Type_free(&there.type);
    end(w, epoch);
    take(in, here, n, w->rank);
    take(w->base, there, n, w->left);
}

/* More operations than a link or a queue holds; in a mapped window all but a few stay in C. */
static void one_by_one(const struct window *w, int n) {
    struct shape plain = shape_of(n, 0);
    MPI_Win_lock_all(0, w->win);
    settle(w);
    for (int i = 0; i < n; i++) {
        out[i] = 8 * i + w->rank + 1;
        (i % 2 ? MPI_Put(&out[i], 1, MPI_INT, w->right, w->starts[w->right] + 4 * i, 1, MPI_INT, w->win)
               : MPI_Put_c(&out[i], 1, MPI_INT, w->right, w->starts[w->right] + 4 * i, 1, MPI_INT, w->win));
    }
    MPI_Win_flush(w->right, w->win);
    for (int i = 0; i < n; i++)
        (i % 2 ? MPI_Get(&in[i], 1, MPI_INT, w->right, w->starts[w->right] + 4 * i, 1, MPI_INT, w->win)
               : MPI_Get_c(&in[i], 1, MPI_INT, w->right, w->starts[w->right] + 4 * i, 1, MPI_INT, w->win));
    MPI_Win_flush_local_all(w->win);
    take(in, plain, n, w->rank);
    settle(w);
    take(w->base, plain, n, w->left);
    MPI_Win_unlock_all(w->win);
}

static void with_requests(const struct window *w) {
    enum { HALF = 40000 };
    struct shape plain = shape_of(2 * HALF, 0);
    MPI_Aint first = w->starts[w->right], second = first + HALF * sizeof(int);
    MPI_Request requests[2];
    for (int i = 0; i < 2 * HALF; i++) out[i] = 8 * i + w->rank + 1;
    MPI_Win_lock_all(0, w->win);
    settle(w);
    MPI_Rput(out, HALF, MPI_INT, w->right, first, HALF, MPI_INT, w->win, &requests[0]);
    MPI_Rput_c(out + HALF, HALF, MPI_INT, w->right, second, HALF, MPI_INT, w->win, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    memset(out, 0, sizeof out);
    MPI_Win_flush(w->right, w->win);
    MPI_Rget(in, HALF, MPI_INT, w->right, first, HALF, MPI_INT, w->win, &requests[0]);
    MPI_Rget_c(in + HALF, HALF, MPI_INT, w->right, second, HALF, MPI_INT, w->win, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    take(in, plain, 2 * HALF, w->rank);
    settle(w);
    take(w->base, plain, 2 * HALF, w->left);
    MPI_Win_unlock_all(w->win);
}

int main(void) {
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int fewer = size > 16 ? 10 : 1; /* so that many ranks take no longer than a few */
    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct window w = open_window(kind, sizeof out);
        for (enum epoch epoch = 0; epoch < EPOCHS; epoch++) {
            round_trip(&w, epoch, 0, 0, 0);
            round_trip(&w, epoch, 1, 0, 0);
            round_trip(&w, epoch, 30, 3, 5);
            round_trip(&w, epoch, 30000 / fewer, 0, 1);
            round_trip(&w, epoch, 30000 / fewer, 3, 15000 / fewer);
        }
        round_trip(&w, FENCE, MOST / fewer, 0, 0);
        round_trip(&w, LOCK, MOST / fewer, 0, 0);
        one_by_one(&w, 9000 / (fewer * fewer));
        with_requests(&w);
        close_window(&w);
    }
    return finish();
}
