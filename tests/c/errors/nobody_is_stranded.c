/* ranks: 2 5 */
/* also with: MPIGO_PROVIDER=tcp */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* also with: MPIGO_PROVIDER=ofi FI_PROVIDER=tcp */
/* One rank's bad buffer or refused argument ends a collective, a window's creation or a file call on all, and the next call works. */
#define _DEFAULT_SOURCE
#include "check.h"

#include <sys/mman.h>

enum { MOST = 200000 };
static int in[MOST], out[MOST], *forbidden, size;

static void works(MPI_Comm comm) {
    for (int i = 0; i < 3; i++) {
        int one = 1, sum = 0;
        CHECK(!MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm) && sum == size);
    }
}

static int reduce(int form, const int *operand, int count, MPI_Op op, MPI_Comm comm) {
    MPI_Request request;
    if (form == 0) return MPI_Allreduce(operand, out, count, MPI_INT, op, comm);
    int code = form == 1 ? MPI_Iallreduce(operand, out, count, MPI_INT, op, comm, &request)
                         : MPI_Allreduce_init(operand, out, count, MPI_INT, op, comm, MPI_INFO_NULL, &request);
    if (code) return code;
    if (form == 2) OK(MPI_Start(&request));
    code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (form == 2) OK(MPI_Request_free(&request));
    return code;
}

/* A communicator changes its way of working with its first few calls, so the failure comes at each of those. */
static void fail_collectives(int guilty, int calls_before) {
    for (int form = 0; form < 3; form++)
        for (int count = 1; count <= MOST; count *= MOST) {
            MPI_Comm comm;
            MPI_Comm_dup(MPI_COMM_WORLD, &comm);
            for (int i = 0; i < calls_before; i++) MPI_Barrier(comm);
            int code = reduce(form, in, count, guilty ? MPI_OP_NULL : MPI_SUM, comm);
            CHECK(guilty ? code == MPI_ERR_OP : code != MPI_SUCCESS);
            works(comm);
            code = reduce(form, guilty ? forbidden : in, count, MPI_SUM, comm);
            CHECK(guilty ? code == MPI_ERR_BUFFER : code != MPI_SUCCESS);
            works(comm);
            MPI_Comm_free(&comm);
        }
}

static void fail_in_decoding(int guilty) {
    int ones[] = {1, 1, 1, 1, 1, 1, 1, 1}, places[] = {0, 1, 2, 3, 4, 5, 6, 7};
    MPI_Win win;
    CHECK(MPI_Allgatherv(in, 1, MPI_INT, out, guilty ? NULL : ones, places, MPI_INT, MPI_COMM_WORLD) != MPI_SUCCESS);
    works(MPI_COMM_WORLD);
    FAILS(MPI_ERR_ARG, MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, MPI_COMM_WORLD, guilty ? NULL : &win));
    FAILS(MPI_ERR_SIZE, MPI_Win_create(in, guilty ? -1 : 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    OK(MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK(MPI_Win_fence(guilty ? -1 : 0, win) != MPI_SUCCESS);
    OK(MPI_Win_fence(0, win));
    OK(MPI_Win_free(&win));
    works(MPI_COMM_WORLD);
}

static void next_duplicate_works(void) {
    MPI_Comm comm;
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    works(comm);
    MPI_Comm_free(&comm);
}

static void fail_in_constructors(int guilty) {
    MPI_Comm comm, world = MPI_COMM_WORLD;
    MPI_File file;
    FAILS(MPI_ERR_ARG, MPI_Comm_split(world, guilty ? -7 : 0, 0, &comm));
    FAILS(MPI_ERR_ARG, MPI_Comm_split(world, 0, 0, guilty ? NULL : &comm));
    FAILS(MPI_ERR_ARG, MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, guilty ? NULL : &comm));
    FAILS(MPI_ERR_ARG, MPI_Dist_graph_create(world, 0, in, in, in, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, guilty ? NULL : &comm));
    FAILS(MPI_ERR_ARG, MPI_File_open(world, "never", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, guilty ? NULL : &file));
    next_duplicate_works();
    FAILS(guilty ? MPI_ERR_ARG : MPI_SUCCESS, MPI_Comm_dup(world, guilty ? NULL : &comm));
    FAILS(guilty ? MPI_ERR_DIMS : MPI_SUCCESS, MPI_Cart_create(world, 1, (int[]){guilty ? -1 : size}, in, 0, &comm));
    next_duplicate_works();

    /* The others' messages stay unreceived, which is no news for MPI_Finalize. */
    OK(MPI_Comm_dup(world, &comm));
    CHECK(MPI_Allreduce(in, out, guilty ? -1 : 1, MPI_INT, MPI_SUM, comm) != MPI_SUCCESS);
    MPI_Comm_free(&comm);
}

static void fail_in_long_message(int rank) {
    if (rank == 0) OK(MPI_Send(in, MOST, MPI_INT, 1, 0, MPI_COMM_WORLD));
    if (rank == 1) FAILS(MPI_ERR_BUFFER, MPI_Recv(forbidden, MOST, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    if (rank == 0) FAILS(MPI_ERR_BUFFER, MPI_Send(forbidden, MOST, MPI_INT, 1, 0, MPI_COMM_WORLD));
    if (rank == 1) FAILS(MPI_ERR_BUFFER, MPI_Recv(out, MOST, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

/* The others' data is moved all the same. */
static void fail_in_file(int guilty, const char *representation) {
    MPI_File file;
    MPI_Datatype interleaved;
    MPI_Type_create_resized(MPI_INT, 0, size * sizeof(int), &interleaved);
    MPI_Type_commit(&interleaved);
    OK(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file));
    OK(MPI_File_set_view(file, world_rank() * sizeof(int), MPI_INT, interleaved, representation, MPI_INFO_NULL));
    in[MOST - 1] = 7;
    FAILS(MPI_ERR_BUFFER, MPI_File_write_at_all(file, 0, guilty ? forbidden : in, MOST, MPI_INT, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_BUFFER, MPI_File_read_at_all(file, 0, guilty ? forbidden : out, MOST, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(guilty || out[MOST - 1] == 7);
    MPI_Request request;
    FAILS(guilty ? MPI_ERR_ARG : MPI_SUCCESS, MPI_File_iwrite_at_all(file, 0, in, MOST, MPI_INT, guilty ? NULL : &request));
    if (!guilty) FAILS(MPI_ERR_ARG, MPI_Wait(&request, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    MPI_Type_free(&interleaved);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    forbidden = mmap(NULL, sizeof in, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int calls_before = 0; calls_before < 4; calls_before++) fail_collectives(world_rank() == calls_before % size, calls_before);
    fail_in_decoding(world_rank() == 1);
    fail_in_constructors(world_rank() == 1);
    fail_in_long_message(world_rank());
    fail_in_file(world_rank() == 1, "native");
    fail_in_file(world_rank() == 0, "external32");
    return finish();
}
