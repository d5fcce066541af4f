/* Kernels after the traces of LAMMPS, HPC Challenge, ScaLAPACK and Elk. Nothing was tuned for them. For `compare more --more`. */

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
    {"broadcast_matrix", broadcast_matrix, 48 * KIB, 1, from_last_root, NULL},
