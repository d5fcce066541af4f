/* Kernels after the calls of applications, written once the library was tuned. Tune nothing for them: move them to traced.h
   first, and write others. For `compare more --more`. */

/* LAMMPS: forces go back the way that ghosts came, atoms are numbered by a scan, and migrate to ranks that are told how many to expect. */
static void reverse_forces(int n) {
    for (int swap = 0; swap < 3; swap++) {
        rewrite(n);
        MPI_Irecv(in, n, MPI_DOUBLE, peer, 0, WORLD, requests);
        MPI_Send(out, n, MPI_DOUBLE, peer, 0, WORLD);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
}
static void number_atoms(int n) {
    long long mine = rank + 1, before, all;
    MPI_Scan(&mine, &before, 1, MPI_LONG_LONG, MPI_SUM, WORLD);
    MPI_Allreduce(&mine, &all, 1, MPI_LONG_LONG, MPI_SUM, WORLD);
    (void)n, in[0] = (double)before;
}
static int numbered(int n) { return (void)n, in[0] == (rank + 1) * (rank + 2) / 2; }
static void migrate_atoms(int n) {
    int receives;
    MPI_Status status;
    int ones[MOST_RANKS], wanted[MOST_RANKS];
    for (int r = 0; r < size; r++) ones[r] = 1, wanted[r] = r == peer;
    MPI_Reduce_scatter(wanted, &receives, ones, MPI_INT, MPI_SUM, WORLD);
    MPI_Irecv(in, n, MPI_DOUBLE, MPI_ANY_SOURCE, 0, WORLD, requests);
    MPI_Barrier(WORLD);
    rewrite(n), MPI_Send(out, n, MPI_DOUBLE, peer, 0, WORLD);
    MPI_Wait(requests, &status);
}

/* HPC Challenge: HPL swaps rows, the bandwidth test goes both ways round a ring, and times are summed up. */
static void row_type(int n) { MPI_Type_vector(n, 1, 2, MPI_DOUBLE, &type), MPI_Type_commit(&type); }
static void swap_rows(int n) { (void)n, MPI_Sendrecv(out, 1, type, peer, 4, in, 1, type, peer, 4, WORLD, MPI_STATUS_IGNORE); }
static void both_ways(int n) {
    MPI_Status status;
    MPI_Sendrecv(out, n * 8, MPI_BYTE, peer, 200, in, n * 8, MPI_BYTE, peer, 200, WORLD, &status);
    MPI_Sendrecv(out, n * 8, MPI_BYTE, peer, 201, in, n * 8, MPI_BYTE, peer, 201, WORLD, &status);
}
static void time_statistics(int n) {
    MPI_Reduce(out, in + n, n, MPI_DOUBLE, MPI_MIN, 0, WORLD);
    MPI_Reduce(out, in + n, n, MPI_DOUBLE, MPI_MAX, 0, WORLD);
    MPI_Reduce(out, in, n, MPI_DOUBLE, MPI_SUM, 0, WORLD);
}

/* ScaLAPACK: BLACS sends without waiting, and tests its old sends at each call. */
static void send_and_tidy(int n) {
    int done = 0;
    rewrite(n), MPI_Isend(out, n, MPI_DOUBLE, peer, 9976, WORLD, requests);
    MPI_Recv(in, n, MPI_DOUBLE, peer, 9976, WORLD, MPI_STATUS_IGNORE);
    while (!done) MPI_Testall(1, requests, &done, MPI_STATUSES_IGNORE);
}

/* Elk: each k-point's owner broadcasts its eigenvalues, and densities are summed as complex numbers. */
static void broadcast_in_turn(int n) {
    for (int k = 0; k < 8; k++) MPI_Bcast(rank == k % size ? out : in, n, MPI_DOUBLE, k % size, WORLD);
}
static void sum_complex(int n) { rewrite(n), MPI_Allreduce(out, in, n / 2, MPI_C_DOUBLE_COMPLEX, MPI_SUM, WORLD); }

/* FFTW and mpi4py: slabs are collected, and arrays are shared. */
static void collect_slabs(int n) { rewrite(n), gatherv(n); }
static void share_arrays(int n) { rewrite(n), allgather(n); }

/* PnetCDF and HDF5: collective reads, and a file's size. */
static void read_variable(int n) { MPI_File_read_at_all(file, 0, in, n, MPI_DOUBLE, MPI_STATUS_IGNORE); }
static void read_header(int n) {
    MPI_Offset length;
    if (rank == 0) MPI_File_get_size(file, &length), lone_read(n);
    MPI_Bcast(in, n * 8, MPI_BYTE, 0, WORLD);
}
static int header_arrived(int n) { return holds(in, 0, n, 1, 1); }

/* OpenCoarrays: a strided section is put, and an atomic is read. */
static void section_window(int n) { open_unlocked(2 * n), row_type(n); }
static void put_section(int n) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Put(out, n, MPI_DOUBLE, peer, 0, 1, type, win);
    MPI_Win_unlock(peer, win);
}
static void atomic_reference(int n) {
    int seen;
    (void)n, MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Fetch_and_op(NULL, &seen, MPI_INT, peer, 0, MPI_NO_OP, win);
    MPI_Win_unlock(peer, win);
}

#define MORE_KERNELS \
    {"reverse_forces_5k", reverse_forces, 5 * KIB, 3, from_peer, NULL}, \
    {"number_atoms", number_atoms, 8, 1, numbered, NULL}, \
    {"migrate_atoms_600", migrate_atoms, 600, 1, from_peer, NULL}, \
    {"swap_rows_3k", swap_rows, 3 * KIB, 1, from_peer_strided, row_type}, \
    {"both_ways_128k", both_ways, 128 * KIB, 2, from_peer, NULL}, \
    {"time_statistics", time_statistics, 8, 3, summed_at_0, NULL}, \
    {"send_and_tidy_700", send_and_tidy, 704, 1, from_peer, NULL}, \
    {"broadcast_in_turn", broadcast_in_turn, 400, 8, from_peer, NULL}, \
    {"sum_complex_20k", sum_complex, 20 * KIB, 1, summed, NULL}, \
    {"collect_slabs_60k", collect_slabs, 60 * KIB, 1, gathered_at_root, equal_blocks}, \
    {"share_arrays_10k", share_arrays, 10 * KIB, 1, gathered, NULL}, \
    {"read_variable_64k", read_variable, 64 * KIB, 1, own_values, written_file}, \
    {"read_header_2k", read_header, 2 * KIB, 1, header_arrived, written_file}, \
    {"put_section_800", put_section, 800, 1, NULL, section_window}, \
    {"atomic_reference", atomic_reference, 8, 1, NULL, open_unlocked},
