/* Kernels after the calls of applications, written once the library was tuned. Tune nothing for them: move them to traced.h
   first, and write others. For `compare more --more`. */

/* LAMMPS: borders are counted and sent in both directions, input is read by rank 0, and a restart file's pieces are fetched by a handshake. */
static void send_borders(int n) {
    for (int direction = 0; direction < 2; direction++) {
        int theirs;
        MPI_Sendrecv(&n, 1, MPI_INT, peer, 0, &theirs, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(in, theirs, MPI_DOUBLE, peer, 0, WORLD, requests);
        rewrite(n), MPI_Send(out, n, MPI_DOUBLE, peer, 0, WORLD);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
}
static void read_chunk(int n) {
    int lines = 32, mine = 1, all;
    MPI_Bcast(&lines, 1, MPI_INT, 0, WORLD);
    if (rank == 0) rewrite(n);
    MPI_Bcast(rank == 0 ? out : in, n * 8, MPI_CHAR, 0, WORLD);
    MPI_Allreduce(&mine, &all, 1, MPI_INT, MPI_SUM, WORLD);
}
static int chunk_arrived(int n) { return rank == 0 || holds(in, 0, n, 1, 1); }
static void fetch_piece(int n) {
    MPI_Status status;
    int go = 0, count;
    if (first) {
        MPI_Irecv(in, n, MPI_DOUBLE, peer, 0, WORLD, requests);
        MPI_Send(&go, 0, MPI_INT, peer, 0, WORLD);
        MPI_Wait(requests, &status), MPI_Get_count(&status, MPI_DOUBLE, &count);
    } else {
        rewrite(n), MPI_Recv(&go, 0, MPI_INT, peer, 0, WORLD, &status);
        MPI_Rsend(out, n, MPI_DOUBLE, peer, 0, WORLD);
    }
}
static int piece_arrived(int n) { return !first || from_peer(n); }

/* ScaLAPACK: a panel is broadcast along a row, a norm is summed to all, and a block goes there and back, each under a type of its own. */
static void broadcast_panel(int n) {
    MPI_Datatype panel;
    MPI_Type_vector(4, n / 4, n / 4 + 10, MPI_DOUBLE, &panel), MPI_Type_commit(&panel);
    MPI_Bcast(rank == root_now() ? out : in, 1, panel, root_now(), WORLD);
    MPI_Type_free(&panel);
}
static int panel_arrived(int n) { return from_last_root(n / 4); }
static void sum_columns(int n) {
    MPI_Datatype real;
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &real);
    rewrite(n), MPI_Allreduce(out, in, n, real, MPI_SUM, WORLD);
}
static void bounce_block(int n) {
    MPI_Datatype block;
    MPI_Type_vector(n / 3, 3, 200, MPI_DOUBLE, &block), MPI_Type_commit(&block);
    if (first) MPI_Send(out, 1, block, peer, 9976, WORLD);
    MPI_Recv(in, 1, block, peer, 9976, WORLD, MPI_STATUS_IGNORE);
    if (!first) MPI_Send(out, 1, block, peer, 9976, WORLD);
    MPI_Type_free(&block);
}
static int corner_arrived(int n) { return (void)n, from_peer(3); }

/* HPC Challenge: HPL swaps and broadcasts a pivot's row, RandomAccess ends with empty messages, and the FFT transposes. */
static void swap_pivot(int n) {
    MPI_Status status;
    MPI_Irecv(in, n, MPI_DOUBLE, peer, 1001, WORLD, requests);
    rewrite(n), MPI_Send(out, n, MPI_DOUBLE, peer, 1001, WORLD);
    MPI_Wait(requests, &status);
    work(30);
}
static void say_finished(int n) {
    MPI_Status statuses[2];
    int index;
    MPI_Irecv(in, n, MPI_LONG_LONG, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Isend(out, 0, MPI_LONG_LONG, peer, 1, WORLD, &requests[1]);
    MPI_Waitany(1, requests, &index, statuses);
    MPI_Waitall(2, requests, statuses);
    MPI_Barrier(WORLD);
}
static void transpose_fft(int n) { rewrite(2 * n), MPI_Alltoall(out, n / 2, MPI_C_DOUBLE_COMPLEX, in, n / 2, MPI_C_DOUBLE_COMPLEX, WORLD); }

/* Elk: a density is summed in place and then made the same everywhere. */
static void sum_density(int n) {
    memcpy(in, out, (size_t)n * 8);
    MPI_Allreduce(MPI_IN_PLACE, in, n, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Bcast(in, n, MPI_DOUBLE, 0, WORLD);
}

/* mpi4py: a scatter of objects and an alltoall of them are lengths and then pickles. */
static void scatter_pickles(int n) {
    int length;
    (void)n, MPI_Scatter(counts, 1, MPI_INT, &length, 1, MPI_INT, root_now(), WORLD);
    MPI_Scatterv(out, counts, places, MPI_DOUBLE, in, length, MPI_DOUBLE, root_now(), WORLD);
}
static void swap_pickles(int n) {
    int lengths[MOST_RANKS];
    (void)n, MPI_Alltoall(counts, 1, MPI_INT, lengths, 1, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_DOUBLE, in, lengths, places, MPI_DOUBLE, WORLD);
}

/* PnetCDF and HDF5: ranks agree on errors and then read a variable under a view of its own. */
static void read_through_view(int n) {
    int error = 0, worst;
    MPI_Allreduce(&error, &worst, 1, MPI_INT, MPI_MIN, WORLD);
    MPI_File_set_view(file, (MPI_Offset)rank * n * 8, MPI_DOUBLE, MPI_DOUBLE, "native", MPI_INFO_NULL);
    MPI_File_read_at_all(file, 0, in, n, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

/* OpenCoarrays: a critical section is a compare-and-swap and a release, and a put is followed by `sync all`. */
static void take_and_release(int n) {
    int locked = rank + 1, open = 0, seen;
    (void)n, MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Compare_and_swap(&locked, &open, &seen, MPI_INT, peer, 0, win);
    MPI_Win_unlock(peer, win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Fetch_and_op(&open, &seen, MPI_INT, peer, 0, MPI_REPLACE, win);
    MPI_Win_unlock(peer, win);
}
static void put_and_sync_all(int n) { rewrite(n), locked_put(n), MPI_Barrier(WORLD); }

#define MORE_KERNELS \
    {"send_borders_30k", send_borders, 30 * KIB, 2, from_peer, NULL}, \
    {"read_chunk_2600", read_chunk, 2600, 1, chunk_arrived, NULL}, \
    {"fetch_piece_45k", fetch_piece, 45 * KIB, 1, piece_arrived, NULL}, \
    {"broadcast_panel_6400", broadcast_panel, 6400, 1, panel_arrived, NULL}, \
    {"sum_columns_360", sum_columns, 360, 1, summed, NULL}, \
    {"bounce_block_720", bounce_block, 720, 2, corner_arrived, NULL}, \
    {"swap_pivot_672", swap_pivot, 672, 1, from_peer, NULL}, \
    {"say_finished", say_finished, 8 * KIB, 1, NULL, NULL}, \
    {"transpose_fft_500k", transpose_fft, 500 * KIB, 1, transposed, NULL}, \
    {"sum_density_90k", sum_density, 90 * KIB, 1, summed, NULL}, \
    {"scatter_pickles_88", scatter_pickles, 88, 1, scattered, equal_blocks}, \
    {"swap_pickles_176", swap_pickles, 176, 1, transposed, equal_blocks}, \
    {"read_through_view_20k", read_through_view, 20 * KIB, 1, own_values, written_file}, \
    {"take_and_release", take_and_release, 8, 1, NULL, open_unlocked}, \
    {"put_and_sync_all_2k", put_and_sync_all, 2 * KIB, 1, NULL, open_unlocked},
