/* Kernels after the calls of applications, written once the library was tuned. Tune nothing for them: move them to traced.h
   first, and write others. For `compare more --more`. */

/* LAMMPS: a step swaps ghosts in three directions and asks whether to rebuild; a thermo line sums and finds extremes; atoms change owners. */
static void md_step(int n) {
    int rebuild = 0, any;
    for (int swap = 0; swap < 3; swap++) {
        rewrite(n);
        MPI_Irecv(in, n, MPI_DOUBLE, peer, 0, WORLD, requests);
        MPI_Send(out, n, MPI_DOUBLE, peer, 0, WORLD);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MPI_Allreduce(&rebuild, &any, 1, MPI_INT, MPI_MAX, WORLD);
}
static void thermo_line(int n) {
    int histogram[10] = {0}, all[10];
    MPI_Allreduce(out, in + n, 1, MPI_DOUBLE, MPI_MIN, WORLD);
    MPI_Allreduce(out, in + n, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    MPI_Allreduce(histogram, all, 10, MPI_INT, MPI_SUM, WORLD);
    MPI_Allreduce(out, in, n, MPI_DOUBLE, MPI_SUM, WORLD);
}
static void exchange_atoms(int n) {
    int leaving = n - (int)(steps_done % 7) * 11, arriving;
    MPI_Sendrecv(&leaving, 1, MPI_INT, peer, 0, &arriving, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    rewrite(leaving);
    MPI_Irecv(in, arriving, MPI_DOUBLE, peer, 0, WORLD, requests);
    MPI_Send(out, leaving, MPI_DOUBLE, peer, 0, WORLD);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}
static int most_arrived(int n) { return from_peer(n - 66); }

/* ScaLAPACK: BLACS makes a type for each message, packs what it sends without waiting, and searches for a pivot with an operation of its own. */
static void pass_row(int n) {
    MPI_Datatype row;
    int room, at = 0, done = 0;
    MPI_Type_vector(n, 1, 2, MPI_DOUBLE, &row), MPI_Type_commit(&row);
    MPI_Pack_size(1, row, WORLD, &room);
    MPI_Pack(out, 1, row, in + 4 * n, room, &at, WORLD);
    MPI_Isend(in + 4 * n, at, MPI_PACKED, peer, 9976, WORLD, requests);
    MPI_Recv(in, 1, row, peer, 9976, WORLD, MPI_STATUS_IGNORE);
    while (!done) MPI_Testall(1, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Type_free(&row);
}
static void broadcast_pivots(int n) {
    MPI_Datatype integer, column;
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 4, &integer);
    MPI_Type_vector(1, 2 * n, 2 * n, integer, &column), MPI_Type_commit(&column);
    MPI_Bcast(rank == root_now() ? out : in, 1, column, root_now(), WORLD);
    MPI_Type_free(&column);
}
static void find_pivot(int n) {
    MPI_Op combine;
    MPI_Op_create(add_pairs, 1, &combine);
    MPI_Reduce(out, in, n / 2, type, combine, root_now(), WORLD);
    MPI_Op_free(&combine);
}

/* HPC Challenge: RandomAccess checks its table by an alltoall of buckets, PTRANS sends blocks in turn, and each test gathers its times. */
static void swap_buckets(int n) {
    int all_done, done = 1;
    rewrite(2 * n), MPI_Alltoall(out, n, MPI_LONG_LONG, in, n, MPI_LONG_LONG, WORLD);
    MPI_Allreduce(&done, &all_done, 1, MPI_INT, MPI_MIN, WORLD);
}
static void transpose_blocks(int n) { rewrite(n), MPI_Sendrecv(out, n, MPI_DOUBLE, peer, 0, in, n, MPI_DOUBLE, peer, 0, WORLD, MPI_STATUS_IGNORE); }
static void gather_times(int n) {
    MPI_Barrier(WORLD);
    MPI_Gather(out, n, MPI_DOUBLE, in, n, MPI_DOUBLE, 0, WORLD);
}
static int gathered_at_0(int n) { return rank != 0 || gathered(n); }

/* Elk: an owner broadcasts a k-point's vectors between barriers. */
static void share_vectors(int n) {
    MPI_Barrier(WORLD);
    if (rank == root_now()) rewrite(n);
    MPI_Bcast(rank == root_now() ? out : in, n / 2, MPI_C_DOUBLE_COMPLEX, root_now(), WORLD);
}

/* FFTW: a small transform is two transposes. */
static void transpose_twice(int n) {
    for (int pass = 0; pass < 2; pass++) rewrite(2 * n), alltoallv(n);
}

/* mpi4py: a gather of objects is their lengths and then their pickles. */
static void gather_pickles(int n) {
    int lengths[MOST_RANKS];
    MPI_Gather(&n, 1, MPI_INT, lengths, 1, MPI_INT, 0, WORLD);
    MPI_Gatherv(out, n, MPI_DOUBLE, in, lengths, places, MPI_DOUBLE, 0, WORLD);
}

/* PnetCDF: a record's offset comes from a scan, and it is written collectively. */
static void write_record(int n) {
    long long length = n, before = 0;
    MPI_Exscan(&length, &before, 1, MPI_LONG_LONG, MPI_SUM, WORLD);
    file_write(n);
}

/* OpenCoarrays: co_sum works in place, and a halo is fetched between two `sync all`. */
static void co_sum(int n) {
    memcpy(in, out, (size_t)n * 8);
    MPI_Allreduce(MPI_IN_PLACE, in, n, MPI_DOUBLE, MPI_SUM, WORLD);
}
static void fetch_halo(int n) {
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, win);
    MPI_Get(in, n * 8, MPI_BYTE, peer, 0, n * 8, MPI_BYTE, win);
    MPI_Win_unlock(peer, win);
    MPI_Barrier(WORLD);
}

#define MORE_KERNELS \
    {"md_step_20k", md_step, 20 * KIB, 1, from_peer, NULL}, \
    {"thermo_line", thermo_line, 72, 1, summed, NULL}, \
    {"exchange_atoms_1400", exchange_atoms, 1400, 1, most_arrived, NULL}, \
    {"pass_row_1200", pass_row, 1200, 1, from_peer_strided, NULL}, \
    {"broadcast_pivots", broadcast_pivots, 32, 1, from_last_root, NULL}, \
    {"find_pivot", find_pivot, 16, 1, summed_at_root, pair_type_and_op}, \
    {"swap_buckets_8k", swap_buckets, 8 * KIB, 1, transposed, NULL}, \
    {"transpose_blocks_700k", transpose_blocks, 700 * KIB, 1, from_peer, NULL}, \
    {"gather_times", gather_times, 24, 1, gathered_at_0, NULL}, \
    {"share_vectors_150k", share_vectors, 150 * KIB, 1, from_last_root, NULL}, \
    {"transpose_twice_640", transpose_twice, 640, 2, transposed, equal_blocks}, \
    {"gather_pickles_120", gather_pickles, 120, 1, gathered_at_0, equal_blocks}, \
    {"write_record_12k", write_record, 12 * KIB, 1, reads_back, native_file}, \
    {"co_sum_1600", co_sum, 1600, 1, summed, NULL}, \
    {"fetch_halo_6k", fetch_halo, 6 * KIB, 1, NULL, open_unlocked},
