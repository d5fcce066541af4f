/* ranks: 2 5 */
/* Every constructor gives a communicator that works, of the right members. */
#include "../errors/says.h"

static int rank, size;

static int rank_in(MPI_Comm comm) {
    int own;
    OK(MPI_Comm_rank(comm, &own));
    return own;
}

/* Frees the communicator, and returns a bit for the world rank of each process that it addresses. */
static uint64_t members(MPI_Comm comm) {
    uint64_t bit = UINT64_C(1) << rank, bits;
    OK(MPI_Allreduce(&bit, &bits, 1, MPI_UINT64_T, MPI_BOR, comm));
    OK(MPI_Comm_free(&comm));
    CHECK(comm == MPI_COMM_NULL);
    return bits;
}

static uint64_t everybody(void) { return UINT64_MAX >> (64 - size); }
static uint64_t of_parity(int n) { return everybody() & UINT64_C(0x5555555555555555) << n % 2; }

static int compared(MPI_Comm a, MPI_Comm b) {
    int result;
    OK(MPI_Comm_compare(a, b, &result));
    return result;
}

static void duplicate(void) {
    MPI_Comm a, b;
    MPI_Request requests[2];
    OK(MPI_Comm_idup(MPI_COMM_WORLD, &a, &requests[0]));
    OK(MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &b, &requests[1]));
    OK(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
    OK(MPI_Wait(&requests[1], MPI_STATUS_IGNORE));
    CHECK(compared(a, a) == MPI_IDENT && compared(a, b) == MPI_CONGRUENT && compared(a, MPI_COMM_SELF) == MPI_UNEQUAL);

    int received = -1; /* operations outlive their communicator */
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, a, &requests[0]);
    MPI_Ibarrier(a, &requests[1]);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, a);
    OK(MPI_Comm_free(&a));
    OK(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
    OK(MPI_Wait(&requests[1], MPI_STATUS_IGNORE));
    CHECK(received == (rank + size - 1) % size);
    CHECK(!MPI_Comm_disconnect(&b) && b == MPI_COMM_NULL);
}

static void divide(void) {
    MPI_Comm comm, half;
    MPI_Group group;
    OK(MPI_Comm_split(MPI_COMM_WORLD, 7, -rank, &comm));
    CHECK(rank_in(comm) == size - 1 - rank && compared(comm, MPI_COMM_WORLD) == MPI_SIMILAR && members(comm) == everybody());
    OK(MPI_Comm_split(MPI_COMM_WORLD, rank ? 0 : MPI_UNDEFINED, 0, &comm));
    CHECK(rank ? members(comm) == everybody() - 1 : comm == MPI_COMM_NULL);

    OK(MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half));
    MPI_Comm_group(half, &group);
    CHECK(!MPI_Comm_create(MPI_COMM_WORLD, group, &comm) && members(comm) == of_parity(rank));
    CHECK(!MPI_Comm_create(MPI_COMM_WORLD, MPI_GROUP_EMPTY, &comm) && comm == MPI_COMM_NULL);
    if (rank % 2 == 0) CHECK(!MPI_Comm_create_group(MPI_COMM_WORLD, group, 3, &comm) && members(comm) == of_parity(0));
    MPI_Group_free(&group);
    MPI_Comm_free(&half);
}

static void bridge(void) {
    MPI_Comm half, inter, comm;
    MPI_Group ours, theirs;
    int flag, remote, odd = rank % 2;
    MPI_Comm_split(MPI_COMM_WORLD, odd, 0, &half);
    OK(MPI_Intercomm_create(half, 0, rank < 2 ? MPI_COMM_WORLD : MPI_COMM_NULL, !odd, 9, &inter));
    CHECK(!MPI_Comm_test_inter(inter, &flag) && flag && !MPI_Comm_test_inter(half, &flag) && !flag);
    CHECK(!MPI_Comm_remote_size(inter, &remote) && remote == (size + odd) / 2 && compared(inter, half) == MPI_UNEQUAL);
    CHECK(!MPI_Comm_dup(inter, &comm) && compared(inter, comm) == MPI_CONGRUENT && members(comm) == of_parity(!odd));
    CHECK(!MPI_Intercomm_merge(inter, !odd, &comm) && rank_in(comm) == rank / 2 + (odd ? 0 : remote) && members(comm) == everybody());
    CHECK(!MPI_Intercomm_merge(inter, 0, &comm) && members(comm) == everybody());
    OK(MPI_Comm_split(inter, rank / 2, 0, &comm));
    CHECK((rank ^ 1) < size ? members(comm) == UINT64_C(1) << (rank ^ 1) : comm == MPI_COMM_NULL);

    MPI_Comm_group(inter, &ours);
    MPI_Comm_remote_group(inter, &theirs);
    CHECK(!MPI_Comm_create(inter, ours, &comm) && members(comm) == of_parity(!odd));
    CHECK(!MPI_Comm_create(inter, odd ? ours : MPI_GROUP_EMPTY, &comm) && comm == MPI_COMM_NULL);
    OK(MPI_Intercomm_create_from_groups(ours, 0, theirs, 0, "bridge", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm));
    CHECK(compared(comm, inter) == MPI_CONGRUENT && members(comm) == of_parity(!odd));

    SAYS(MPI_ERR_COMM, "does not take an intercommunicator", MPI_Comm_create_group(inter, ours, 0, &comm));
    SAYS(MPI_ERR_GROUP, "not a member of the communicator", MPI_Comm_create(half, theirs, &comm));
    MPI_Group_free(&ours);
    MPI_Group_free(&theirs);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static void refuse(void) {
    MPI_Comm comm = MPI_COMM_WORLD, stale;
    SAYS(MPI_ERR_COMM, "MPI_COMM_WORLD cannot be freed", MPI_Comm_free(&comm));
    SAYS(MPI_ERR_COMM, "only an intercommunicator", MPI_Intercomm_merge(MPI_COMM_WORLD, 0, &comm));
    SAYS(MPI_ERR_ARG, "color is -5", MPI_Comm_split(MPI_COMM_WORLD, -5, 0, &comm));
    SAYS(MPI_ERR_ARG, "newcomm is NULL", MPI_Comm_dup(MPI_COMM_WORLD, NULL));
    SAYS(MPI_ERR_TAG, "MPI_ANY_TAG", MPI_Comm_create_group(MPI_COMM_WORLD, MPI_GROUP_EMPTY, MPI_ANY_TAG, &comm));
    /* Only the leader can see these two, and the others must not wait for ever. */
    SAYS(MPI_ERR_RANK, "remote leader, 99", MPI_Intercomm_create(MPI_COMM_WORLD, 0, MPI_COMM_WORLD, 99, 0, &comm));
    SAYS(MPI_ERR_RANK, "member of the local group", MPI_Intercomm_create(MPI_COMM_WORLD, 0, MPI_COMM_WORLD, 1, 0, &comm));
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    stale = comm;
    MPI_Comm_free(&comm);
    SAYS(MPI_ERR_COMM, "has been freed", MPI_Comm_free(&stale));
}

int main(void) {
    MPI_Init(NULL, NULL);
    return_errors();
    rank = world_rank();
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    duplicate();
    divide();
    bridge();
    refuse();
    return finish();
}
