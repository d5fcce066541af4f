/* More kernels after traces, of FFTW, PnetCDF, h5py, OpenCoarrays and mpi4py too. Nothing was tuned for them. For `compare more --more`. */

/* FFTW: transposes of uneven slabs, pairwise and in one call. */
static void swap_slabs(int n) {
    memcpy(in + 2 * n, out, (size_t)n * 8);
    MPI_Sendrecv(in + 2 * n, n, MPI_DOUBLE, peer, rank, in, n, MPI_DOUBLE, peer, peer, WORLD, MPI_STATUS_IGNORE);
}
static void transpose_slabs(int n) { rewrite(2 * n), alltoallv(n); }
static void agree_on_plan(int n) {
    int mine = 1, all;
    MPI_Allreduce(&mine, &all, 1, MPI_INT, MPI_LOR, WORLD);
    MPI_Bcast(rank == 0 ? out : in, n * 2, MPI_UNSIGNED, 0, WORLD);
}
static int from_rank_0(int n) { return rank == 0 || holds(in, 0, n, 1, 1); }

/* PnetCDF and HDF5: agreement on errors and extents, then a view and a write for each variable. */
static void agree_on_extent(int n) {
    MPI_Offset mine[4] = {rank, 1, 2, 3}, most[4];
    (void)n, MPI_Allreduce(mine, most, 4, MPI_OFFSET, MPI_MAX, WORLD), in[0] = (double)most[0];
}
static int highest_rank(int n) { return (void)n, in[0] == size - 1; }
static void write_variable(int n) {
    MPI_Datatype rows;
    MPI_Type_create_subarray(2, (int[]){8, size * n / 8}, (int[]){8, n / 8}, (int[]){0, rank * n / 8}, MPI_ORDER_C, MPI_DOUBLE, &rows);
    MPI_Type_commit(&rows);
    MPI_File_set_view(file, 512, MPI_BYTE, rows, "native", MPI_INFO_NULL), MPI_Type_free(&rows);
    MPI_File_write_at_all(file, 0, out, n, MPI_DOUBLE, MPI_STATUS_IGNORE);
}
static void write_header(int n) {
    if (rank == 0) MPI_File_write_at(file, 0, out, n * 8, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

/* OpenCoarrays: each access takes a lock of its own, and `sync images` exchanges a word. */
static void coarray_get(int n) {
    MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, win);
    MPI_Get(in, n * 8, MPI_BYTE, peer, 0, n * 8, MPI_BYTE, win);
    MPI_Win_unlock(peer, win);
}
static void coarray_put_and_sync(int n) { locked_put(n), MPI_Barrier(WORLD); }
static void post_event(int n) {
    int one = 1;
    (void)n, MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Accumulate(&one, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_unlock(peer, win);
}
static void sync_images(int n) {
    MPI_Status status;
    int index;
    MPI_Irecv(in, n, MPI_DOUBLE, peer, 9, WORLD, requests);
    MPI_Send(out, n, MPI_DOUBLE, peer, 9, WORLD);
    MPI_Waitany(1, requests, &index, &status);
}

/* mpi4py: an object travels as its length and then its pickle. */
static void gather_objects(int n) {
    int length = n * 8;
    MPI_Allgather(&length, 1, MPI_INT, counts, 1, MPI_INT, WORLD);
    for (int r = 0; r < size; r++) places[r] = r * length;
    MPI_Allgatherv(out, length, MPI_BYTE, in, counts, places, MPI_BYTE, WORLD);
}
static void scatter_objects(int n) {
    int length = 0;
    MPI_Scatter(counts, 1, MPI_INT, &length, 1, MPI_INT, root_now(), WORLD);
    (void)n, scatterv(length);
}
static void receive_object(int n) {
    MPI_Message message;
    MPI_Status status;
    int length;
    if (first) MPI_Send(out, n * 8, MPI_BYTE, peer, 0, WORLD);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &status), MPI_Get_count(&status, MPI_BYTE, &length);
    MPI_Mrecv(in, length, MPI_BYTE, &message, &status);
    if (!first) MPI_Send(out, n * 8, MPI_BYTE, peer, 0, WORLD);
}

/* LAMMPS's dumps and ScaLAPACK's grids. */
static void collect_dump(int n) {
    if (first) MPI_Irecv(in, n, MPI_DOUBLE, peer, 0, WORLD, requests), MPI_Send(NULL, 0, MPI_INT, peer, 0, WORLD), MPI_Wait(requests, MPI_STATUS_IGNORE);
    else MPI_Recv(NULL, 0, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE), rewrite(n), MPI_Rsend(out, n, MPI_DOUBLE, peer, 0, WORLD);
}
static int collected(int n) { return !first || from_peer(n); }
static void grid_life(int n) {
    MPI_Group all;
    MPI_Comm whole, row;
    (void)n, MPI_Comm_group(WORLD, &all), MPI_Comm_create(WORLD, all, &whole), MPI_Group_free(&all);
    MPI_Comm_split(whole, rank, 0, &row), MPI_Comm_free(&row), MPI_Comm_free(&whole);
}

#define MORE_KERNELS \
    {"swap_slabs_40k", swap_slabs, 40 * KIB, 1, from_peer, NULL}, \
    {"transpose_24k", transpose_slabs, 24 * KIB, 1, transposed, equal_blocks}, \
    {"agree_on_plan", agree_on_plan, 16, 1, from_rank_0, NULL}, \
    {"agree_on_extent", agree_on_extent, 8, 1, highest_rank, NULL}, \
    {"write_variable_32k", write_variable, 32 * KIB, 1, reads_back, native_file}, \
    {"write_header_512", write_header, 512, 1, NULL, native_file}, \
    {"coarray_get_400", coarray_get, 400, 1, NULL, open_unlocked}, \
    {"coarray_put_8k", coarray_put_and_sync, 8 * KIB, 1, NULL, open_unlocked}, \
    {"post_event", post_event, 8, 1, NULL, open_unlocked}, \
    {"sync_images", sync_images, 8, 1, from_peer, NULL}, \
    {"gather_objects_200", gather_objects, 200, 1, gathered, NULL}, \
    {"scatter_objects_3k", scatter_objects, 3 * KIB, 1, scattered, equal_blocks}, \
    {"receive_object_6k", receive_object, 6 * KIB, 2, from_peer, NULL}, \
    {"collect_dump_80k", collect_dump, 80 * KIB, 1, collected, NULL}, \
    {"grid_life", grid_life, 0, 1, NULL, NULL},
