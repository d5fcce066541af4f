/* Kernels after the traces of applications, which have had their say in the library's design. For `compare more --more`. */

/* LAMMPS: each swap of ghost atoms is a receive, a send and a wait, some after an exchange of counts. */
static void swap_ghosts(int n) {
    rewrite(n);
    MPI_Irecv(in, n, MPI_DOUBLE, peer, 0, WORLD, requests);
    MPI_Send(out, n, MPI_DOUBLE, peer, 0, WORLD);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}
static void swap_counted(int n) {
    int theirs;
    MPI_Sendrecv(&n, 1, MPI_INT, peer, 0, &theirs, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    swap_ghosts(theirs);
}
static void agree_on_flag(int n) {
    int flag = rank, any;
    (void)n, MPI_Allreduce(&flag, &any, 1, MPI_INT, MPI_MAX, WORLD), in[0] = any;
}
static int highest_rank(int n) { return (void)n, in[0] == size - 1; }
static void broadcast_line(int n) {
    int length = n * 8;
    MPI_Bcast(&length, 1, MPI_INT, root_now(), WORLD);
    MPI_Bcast(rank == root_now() ? out : in, length, MPI_CHAR, root_now(), WORLD);
}

/* HPC Challenge: RandomAccess polls its wildcard receives, the ring test waits for four requests, and HPL probes for panels. */
static void random_access(int n) {
    MPI_Status status;
    int index, done = 0, count;
    MPI_Irecv(in, 1024, MPI_LONG_LONG, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    requests[1] = requests[2] = requests[3] = MPI_REQUEST_NULL;
    MPI_Isend(out, n, MPI_LONG_LONG, peer, 2, WORLD, &requests[4]);
    while (!done) work(20), MPI_Testany(4, requests, &index, &done, &status);
    MPI_Get_count(&status, MPI_LONG_LONG, &count);
    for (done = 0; !done;) MPI_Test(&requests[4], &done, MPI_STATUS_IGNORE);
}
static void two_rings(int n) {
    MPI_Status statuses[4];
    MPI_Irecv(in, n * 8, MPI_BYTE, peer, 1, WORLD, &requests[0]);
    MPI_Irecv(in + n, n * 8, MPI_BYTE, peer, 2, WORLD, &requests[1]);
    MPI_Isend(out, n * 8, MPI_BYTE, peer, 1, WORLD, &requests[2]);
    MPI_Isend(out, n * 8, MPI_BYTE, peer, 2, WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}
static void probe_for_panel(int n) {
    if (rank == root_now()) rewrite(n), MPI_Send(out, n, MPI_DOUBLE, peer, 3, WORLD);
    for (int found = rank == root_now(); !found;) MPI_Iprobe(peer, 3, WORLD, &found, MPI_STATUS_IGNORE);
    if (rank != root_now()) MPI_Recv(in, n, MPI_DOUBLE, peer, 3, WORLD, MPI_STATUS_IGNORE);
}
static void transpose_complex(int n) { rewrite(2 * n), MPI_Alltoall(out, n / 2, type, in, n / 2, type, WORLD); }
static void complex_type(int n) { (void)n, MPI_Type_contiguous(2, MPI_DOUBLE, &type), MPI_Type_commit(&type); }

/* ScaLAPACK: each call makes a datatype for a block of a matrix, whose shape keeps changing. */
static MPI_Datatype matrix_block(int n) {
    MPI_Datatype element, block;
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &element);
    MPI_Type_vector(4, n / 8 + (int)(steps_done % 23), n / 2 + 32, element, &block), MPI_Type_commit(&block);
    return block;
}
static int block_arrived(int n) { return at_last_root() || in[n / 2 + 32] == value((int)((steps_done - 1) % size), n / 2 + 32); }
static void broadcast_block(int n) {
    MPI_Datatype block = matrix_block(n);
    MPI_Bcast(rank == root_now() ? out : in, 1, block, root_now(), WORLD), MPI_Type_free(&block);
}
static void send_packed_block(int n) {
    MPI_Datatype block = matrix_block(n);
    int bytes, at = 0;
    if (rank == root_now()) {
        MPI_Pack_size(1, block, WORLD, &bytes), MPI_Pack(out, 1, block, in + 8 * n, bytes, &at, WORLD);
        MPI_Isend(in + 8 * n, at, MPI_PACKED, peer, 4, WORLD, requests);
        for (int done = 0; !done;) MPI_Testall(1, requests, &done, MPI_STATUSES_IGNORE);
    } else {
        MPI_Recv(in, 1, block, peer, 4, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Type_free(&block);
}
static void add_values(void *a, void *b, int *length, MPI_Datatype *t) {
    (void)t;
    for (int i = 0; i < *length; i++) ((double *)b)[i] += ((double *)a)[i];
}
static void combine_once(int n) {
    MPI_Op_create(add_values, 1, &op), MPI_Allreduce(out, in, n, MPI_DOUBLE, op, WORLD), MPI_Op_free(&op);
}

/* Elk: long sums in place, and broadcasts of complex matrices. */
static void sum_in_place(int n) {
    memcpy(in, out, (size_t)n * 8);
    MPI_Allreduce(MPI_IN_PLACE, in, n, MPI_DOUBLE, MPI_SUM, WORLD);
}
static void broadcast_matrix(int n) {
    if (rank == root_now()) rewrite(n);
    MPI_Bcast(rank == root_now() ? out : in, n / 2, MPI_C_DOUBLE_COMPLEX, root_now(), WORLD);
}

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
    {"swap_ghosts_12k", swap_ghosts, 12 * KIB, 1, from_peer, NULL}, \
    {"swap_counted_1k", swap_counted, KIB, 1, from_peer, NULL}, \
    {"agree_on_flag", agree_on_flag, 8, 1, highest_rank, NULL}, \
    {"thermo_sums_48", allreduce, 48, 1, summed, NULL}, \
    {"broadcast_line", broadcast_line, 80, 1, from_last_root, NULL}, \
    {"random_access", random_access, 2 * KIB, 1, from_peer, NULL}, \
    {"two_rings_8", two_rings, 8, 1, from_peer, NULL}, \
    {"probe_for_panel", probe_for_panel, 96 * KIB, 1, from_last_root, NULL}, \
    {"transpose_16k", transpose_complex, 16 * KIB, 1, transposed, complex_type}, \
    {"broadcast_block", broadcast_block, 2 * KIB, 1, block_arrived, NULL}, \
    {"send_packed_block", send_packed_block, 4 * KIB, 1, block_arrived, NULL}, \
    {"combine_once_128", combine_once, 128, 1, summed, NULL}, \
    {"sum_to_root_2k", reduce, 2 * KIB, 1, summed_at_root, NULL}, \
    {"sum_in_place_200k", sum_in_place, 200 * KIB, 1, summed, NULL}, \
    {"broadcast_matrix", broadcast_matrix, 48 * KIB, 1, from_last_root, NULL}, \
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
    {"grid_life", grid_life, 0, 1, NULL, NULL}, \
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
    {"atomic_reference", atomic_reference, 8, 1, NULL, open_unlocked}, \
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
