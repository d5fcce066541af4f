/* One kernel for each member of a family that everyday.h samples. Included by kernels.c. */

static void bounce_by(int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm), int n) {
    if (first) send(out, n, MPI_DOUBLE, peer, 1, WORLD);
    MPI_Recv(in, n, MPI_DOUBLE, peer, 1, WORLD, MPI_STATUS_IGNORE);
    if (!first) send(out, n, MPI_DOUBLE, peer, 1, WORLD);
}
static void synchronous(int n) { bounce_by(MPI_Ssend, n); }
static void buffered(int n) { bounce_by(MPI_Bsend, n); }
static void attach_buffer(int n) {
    static char *room;
    if (!room) room = malloc(MIB), MPI_Buffer_attach(room, MIB);
    (void)n;
}
static void replace(int n) {
    memcpy(in, out, (size_t)n * 8);
    MPI_Sendrecv_replace(in, n, MPI_DOUBLE, peer, 1, peer, 1, WORLD, MPI_STATUS_IGNORE);
}
enum { FACES = 6 };
static void start_faces(int n) {
    int each = n / FACES;
    for (int i = 0; i < FACES; i++) MPI_Irecv(in + i * each, each, MPI_DOUBLE, peer, i, WORLD, &requests[i]);
    for (int i = 0; i < FACES; i++) MPI_Isend(out + i * each, each, MPI_DOUBLE, peer, i, WORLD, &requests[FACES + i]);
}
static void faces_by_any(int n) {
    MPI_Status status;
    start_faces(n);
    for (int i = 0, index; i < 2 * FACES; i++) MPI_Waitany(2 * FACES, requests, &index, &status);
}
static void faces_by_some(int n) {
    MPI_Status statuses[2 * FACES];
    int indices[2 * FACES];
    start_faces(n);
    for (int left = 2 * FACES, done; left > 0; left -= done) MPI_Waitsome(2 * FACES, requests, &done, indices, statuses);
}
static void faces_by_test(int n) {
    MPI_Status statuses[2 * FACES];
    start_faces(n);
    for (int done = 0; !done;) MPI_Testall(2 * FACES, requests, &done, statuses);
}
static void matched_probe(int n) {
    MPI_Message message;
    MPI_Status status;
    if (first) MPI_Send(out, n, MPI_DOUBLE, peer, 1, WORLD);
    MPI_Mprobe(peer, 1, WORLD, &message, &status);
    MPI_Mrecv(in, n, MPI_DOUBLE, &message, &status);
    if (!first) MPI_Send(out, n, MPI_DOUBLE, peer, 1, WORLD);
}
static void probe_in_vain(int n) {
    int found;
    (void)n, MPI_Iprobe(MPI_ANY_SOURCE, 99, WORLD, &found, MPI_STATUS_IGNORE);
}
static void post_in_vain(int n) {
    for (persistent = 0; persistent < 4; persistent++) MPI_Recv_init(in, n, MPI_DOUBLE, peer, 99, WORLD, &requests[persistent]);
}
static void test_in_vain(int n) {
    MPI_Status status;
    int found, index;
    MPI_Startall(4, requests);
    for (int i = 0; i < n; i++) MPI_Testany(4, requests, &index, &found, &status), MPI_Test(requests, &found, &status);
    for (int i = 0; i < 4; i++) MPI_Cancel(&requests[i]), MPI_Wait(&requests[i], &status);
}
static void to_self(int n) { MPI_Sendrecv(out, n, MPI_DOUBLE, rank, 1, in, n, MPI_DOUBLE, rank, 1, WORLD, MPI_STATUS_IGNORE); }

static int root_now(void) { return (int)(steps_done % size); }
static int at_last_root(void) { return rank == (steps_done - 1) % size; }
static void gatherv(int n) { MPI_Gatherv(out, n, MPI_DOUBLE, in, counts, places, MPI_DOUBLE, root_now(), WORLD); }
static void gather(int n) { MPI_Gather(out, n, MPI_DOUBLE, in, n, MPI_DOUBLE, root_now(), WORLD); }
static int gathered_at_root(int n) { return !at_last_root() || gathered(n); }
static void scatterv(int n) { MPI_Scatterv(out, counts, places, MPI_DOUBLE, in, n, MPI_DOUBLE, root_now(), WORLD); }
static int scattered(int n) { return in[n - 1] == value((int)((steps_done - 1) % size), (long)rank * n + n - 1); }
static void allgather(int n) { MPI_Allgather(out, n, MPI_DOUBLE, in, n, MPI_DOUBLE, WORLD); }
static void reduce(int n) { MPI_Reduce(out, in, n, MPI_DOUBLE, MPI_SUM, root_now(), WORLD); }
static int summed_at_root(int n) { return !at_last_root() || summed(n); }
static void scan(int n) { MPI_Scan(out, in, n, MPI_DOUBLE, MPI_SUM, WORLD); }
static int summed_at_end(int n) { return rank != size - 1 || summed(n); }
static void locate_maximum(int n) { (void)n, MPI_Allreduce(out, in, 1, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD); }
static int from_highest(int n) { return (void)n, in[0] == value(size - 1, 0); }
static void ibcast(int n) {
    MPI_Ibcast(rank == root_now() ? out : in, n, MPI_DOUBLE, root_now(), WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}
static void ibarrier(int n) { (void)n, MPI_Ibarrier(WORLD, requests), MPI_Wait(requests, MPI_STATUS_IGNORE); }
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif
static void keep_allreduce(int n) { MPI_Allreduce_init(out, in, n, MPI_DOUBLE, MPI_SUM, WORLD, MPI_INFO_NULL, requests), persistent = 1; }
static void restart_one(int n) { (void)n, MPI_Start(requests), MPI_Wait(requests, MPI_STATUS_IGNORE); }

static void get(int n) { MPI_Get(in, n, MPI_DOUBLE, peer, 0, n, MPI_DOUBLE, win), MPI_Win_flush(peer, win); }
static void swap(int n) {
    long next = steps_done + 1, old;
    (void)n, MPI_Compare_and_swap(&next, &steps_done, &old, MPI_LONG, peer, 0, win), MPI_Win_flush(peer, win);
}
static void open_unlocked(int n) { open_window(n), MPI_Win_unlock_all(win), unlocked = 1, MPI_Barrier(WORLD); }
static void locked_put(int n) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Put(out, n, MPI_DOUBLE, peer, 0, n, MPI_DOUBLE, win);
    MPI_Win_unlock(peer, win);
}
static void posted_put(int n) {
    static MPI_Group partner, all;
    if (!all) MPI_Comm_group(WORLD, &all), MPI_Group_incl(all, 1, &peer, &partner);
    MPI_Win_post(partner, 0, win), MPI_Win_start(partner, 0, win);
    MPI_Put(out, n, MPI_DOUBLE, peer, 0, n, MPI_DOUBLE, win);
    MPI_Win_complete(win), MPI_Win_wait(win);
}
static void fenced_get(int n) { MPI_Get(in + n, n, MPI_DOUBLE, peer, 0, n, MPI_DOUBLE, win), MPI_Win_fence(0, win); }
static void fenced_sum(int n) { MPI_Accumulate(out, n, MPI_DOUBLE, peer, 0, n, MPI_DOUBLE, MPI_SUM, win), MPI_Win_fence(0, win); }

static void window_life(int n) {
    MPI_Win w;
    MPI_Win_create(in, n * 8, 8, MPI_INFO_NULL, WORLD, &w), MPI_Win_free(&w);
}
static void split_life(int n) {
    MPI_Comm c;
    (void)n, MPI_Comm_split(WORLD, 0, -rank, &c), MPI_Comm_free(&c);
}
static void group_life(int n) {
    MPI_Group all, one;
    int zero = 0, there;
    (void)n, MPI_Comm_group(WORLD, &all), MPI_Group_incl(all, 1, &peer, &one);
    MPI_Group_translate_ranks(one, 1, &zero, all, &there);
    MPI_Group_free(&one), MPI_Group_free(&all);
}
static void struct_life(int n) {
    MPI_Datatype t;
    (void)n, MPI_Type_create_struct(3, (int[]){3, 1, 2}, (MPI_Aint[]){0, 24, 32}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT, MPI_FLOAT}, &t);
    MPI_Type_commit(&t), MPI_Type_free(&t);
}
static void subarray_life(int n) { cube_face(n), MPI_Type_free(&type); }
static void op_life(int n) { (void)n, MPI_Op_create(add_pairs, 1, &op), MPI_Op_free(&op); }
static void request_life(int n) { MPI_Recv_init(in, n, MPI_DOUBLE, peer, 1, WORLD, requests), MPI_Request_free(requests); }
static void memory_life(int n) {
    double *block;
    MPI_Alloc_mem(n * 8, MPI_INFO_NULL, &block), *block = 1, MPI_Free_mem(block);
}
static void attribute(int n) {
    static int key = MPI_KEYVAL_INVALID;
    void *got;
    if (key == MPI_KEYVAL_INVALID) MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL), MPI_Comm_set_attr(WORLD, key, in);
    MPI_Comm_get_attr(WORLD, key, &got, &n);
}
static void type_size(int n) { MPI_Type_size(type, &n); }
static void ring_grid(int n) { (void)n, MPI_Cart_create(WORLD, 2, (int[]){size, 1}, (int[]){1, 1}, 0, &grid); }
static void grid_queries(int n) {
    int coords[2], left, right;
    MPI_Cart_coords(grid, rank, 2, coords), MPI_Cart_rank(grid, coords, &n), MPI_Cart_shift(grid, 0, 1, &left, &right);
}
static void lone_read(int n) { MPI_File_read_at(file, 0, in, n, MPI_DOUBLE, MPI_STATUS_IGNORE); }
static void written_file(int n) { native_file(n), lone_write(n); }

#define FAMILY_KERNELS \
    {"ssend_64", synchronous, 64, 2, from_peer, NULL}, \
    {"bsend_256", buffered, 256, 2, from_peer, attach_buffer}, \
    {"replace_4k", replace, 4 * KIB, 1, from_peer, NULL}, \
    {"waitany_6x512", faces_by_any, FACES * 512, 1, from_peer, NULL}, \
    {"waitsome_6x32", faces_by_some, FACES * 32, 1, from_peer, NULL}, \
    {"testall_6x8k", faces_by_test, FACES * 8 * KIB, 1, from_peer, NULL}, \
    {"mprobe_256", matched_probe, 256, 2, from_peer, NULL}, \
    {"iprobe_in_vain", probe_in_vain, 0, 1, NULL, NULL}, \
    {"test_in_vain", test_in_vain, 256 * 8, 512, NULL, post_in_vain}, \
    {"to_self_1k", to_self, KIB, 1, own_values, NULL}, \
    {"gather_8", gather, 8, 1, gathered_at_root, NULL}, \
    {"gatherv_256", gatherv, 256, 1, gathered_at_root, equal_blocks}, \
    {"scatterv_64", scatterv, 64, 1, scattered, equal_blocks}, \
    {"allgather_8", allgather, 8, 1, gathered, NULL}, \
    {"alltoallv_32", alltoallv, 32, 1, transposed, equal_blocks}, \
    {"reduce_64", reduce, 64, 1, summed_at_root, NULL}, \
    {"allreduce_64", allreduce, 64, 1, summed, NULL}, \
    {"reduce_scatter_64", reduce_scatter, 64, 1, summed_at_0, NULL}, \
    {"scan_8", scan, 8, 1, summed_at_end, NULL}, \
    {"maxloc", locate_maximum, 16, 1, from_highest, NULL}, \
    {"ibcast_32k", ibcast, 32 * KIB, 1, from_last_root, NULL}, \
    {"ibarrier", ibarrier, 0, 1, NULL, NULL}, \
    {"allreduce_init_8", restart_one, 8, 1, summed, keep_allreduce}, \
    {"get_4k", get, 4 * KIB, 1, NULL, open_window}, \
    {"compare_and_swap", swap, 8, 1, NULL, open_window}, \
    {"locked_put_64", locked_put, 64, 1, NULL, open_unlocked}, \
    {"posted_put_1k", posted_put, KIB, 1, NULL, open_unlocked}, \
    {"fenced_get_1k", fenced_get, KIB, 1, NULL, expose}, \
    {"fenced_sum_64", fenced_sum, 64, 1, NULL, expose}, \
    {"window_life", window_life, KIB, 1, NULL, NULL}, \
    {"split_life", split_life, 0, 1, NULL, NULL}, \
    {"group_life", group_life, 0, 1, NULL, NULL}, \
    {"struct_life", struct_life, 0, 1, NULL, NULL}, \
    {"subarray_life", subarray_life, 0, 1, NULL, NULL}, \
    {"op_life", op_life, 0, 1, NULL, NULL}, \
    {"request_life", request_life, 8, 1, NULL, NULL}, \
    {"memory_life_1k", memory_life, KIB, 1, NULL, NULL}, \
    {"memory_life_256k", memory_life, 256 * KIB, 1, NULL, NULL}, \
    {"attribute", attribute, 0, 1, NULL, NULL}, \
    {"type_size", type_size, KIB, 1, NULL, every_other}, \
    {"grid_queries", grid_queries, 0, 1, NULL, ring_grid}, \
    {"lone_read_4k", lone_read, 4 * KIB, 1, own_values, written_file}, \
    {"write_all_4k", file_write, 4 * KIB, 1, reads_back, native_file},
