/* The last rank dies, in the way that the argument names. Each survivor prints "ok". */
#include "check.h"
#include <mpi-ext.h>
#include <signal.h>
#include <unistd.h>

static char *program;
static MPI_Comm all;
static int rank, size, last;

static void last_dies(void) {
    int flag = 1;
    OK(MPIX_Comm_agree(all, &flag));
    if (rank == last && getenv("DIE_BY_EXIT")) _exit(1);
    if (rank == last) raise(SIGKILL);
}

static int size_of(MPI_Group group) {
    int members;
    MPI_Group_size(group, &members);
    MPI_Group_free(&group);
    return members;
}

static void await_death(void) { FAILS(MPIX_ERR_PROC_FAILED, MPI_Recv(NULL, 0, MPI_INT, last, 99, all, MPI_STATUS_IGNORE)); }

static void meet_survivors(void) {
    int flag = 1;
    MPIX_Comm_agree(all, &flag);
}

static void messages(void) {
    static char large[1 << 20];
    int value = 0, flag = 1, acked, *survives;
    MPI_Request any, request;
    MPI_Group group;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, &survives, &flag);
    CHECK(flag && *survives);
    OK(MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 1, all, &any));
    if (rank != last) OK(MPI_Isend(large, sizeof large / 2, MPI_SHORT, last, 2, all, &request));
    last_dies();
    int sent = MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(sent == MPIX_ERR_PROC_FAILED || sent == MPI_SUCCESS); /* a socket may have taken it */
    FAILS(MPIX_ERR_PROC_FAILED_PENDING, MPI_Wait(&any, MPI_STATUS_IGNORE));
    FAILS(MPIX_ERR_PROC_FAILED_PENDING, MPI_Test(&any, &flag, MPI_STATUS_IGNORE));
    CHECK(!flag && any != MPI_REQUEST_NULL);
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Probe(MPI_ANY_SOURCE, 3, all, MPI_STATUS_IGNORE));
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 3, all, MPI_STATUS_IGNORE));
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Ssend(NULL, 0, MPI_INT, last, 3, all));
    flag = ~(1 << rank);
    FAILS(MPIX_ERR_PROC_FAILED, MPIX_Comm_agree(all, &flag));
    CHECK(flag == -(1 << last));
    OK(MPIX_Comm_get_failed(all, &group));
    CHECK(size_of(group) == 1);
    OK(MPIX_Comm_ack_failed(all, 0, &acked));
    CHECK(acked == 0);
    OK(MPIX_Comm_failure_ack(all));
    OK(MPIX_Comm_failure_get_acked(all, &group));
    CHECK(size_of(group) == 1);
    OK(MPI_Send(&rank, 1, MPI_INT, (rank + 1) % last, 1, all));
    OK(MPI_Wait(&any, MPI_STATUS_IGNORE));
    CHECK(value == (rank + last - 1) % last);
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Barrier(all));
    OK(MPIX_Comm_iagree(all, &flag, &request));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static void revocation(void) {
    int flag = 1, members;
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Comm rest;
    last_dies();
    int other = (rank + 1) % last;
    OK(MPI_Issend(&flag, 1, MPI_INT, other, 1, all, &requests[0]));
    OK(MPI_Irecv(&flag, 1, MPI_INT, other, 2, all, &requests[1]));
    OK(MPI_Isend(&flag, 0, MPI_INT, MPI_PROC_NULL, 0, all, &requests[2]));
    if (rank == 0) OK(MPIX_Comm_revoke(all));
    FAILS(MPI_ERR_IN_STATUS, MPI_Waitall(3, requests, statuses));
    CHECK(statuses[0].MPI_ERROR == MPIX_ERR_REVOKED && statuses[1].MPI_ERROR == MPIX_ERR_REVOKED);
    OK(MPIX_Comm_is_revoked(all, &flag));
    CHECK(flag);
    FAILS(MPIX_ERR_REVOKED, MPI_Send(&flag, 1, MPI_INT, other, 1, all));
    FAILS(MPIX_ERR_REVOKED, MPI_Bcast(&flag, 1, MPI_INT, 0, all));
    FAILS(MPIX_ERR_REVOKED, MPI_Comm_dup(all, &rest));
    OK(MPIX_Comm_ishrink(all, &rest, &requests[0]));
    OK(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
    MPI_Comm_size(rest, &members);
    CHECK(members == last);
    OK(MPI_Barrier(rest));
    MPI_Comm_free(&rest);
}

static void two_groups(void) {
    MPI_Comm half, both, rest, merged;
    int odd = rank % 2, flag = odd ? 6 : 3, members;
    MPI_Comm_split(all, odd, rank, &half);
    MPI_Intercomm_create(half, 0, all, !odd, 0, &both);
    last_dies();
    FAILS(MPIX_ERR_PROC_FAILED, MPIX_Comm_agree(both, &flag));
    CHECK(flag == (odd ? 3 : 6));
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Intercomm_create(half, 0, all, !odd, 1, &rest));
    OK(MPIX_Comm_revoke(both));
    OK(MPIX_Comm_shrink(both, &rest));
    OK(MPI_Intercomm_merge(rest, odd, &merged));
    MPI_Comm_size(merged, &members);
    CHECK(members == last);
    OK(MPI_Comm_disconnect(&both));
}

/* It dies with rank 0's lock for writing, and rank 1's for reading. */
static void window(void) {
    int *memory, value = rank + 1;
    MPI_Win win;
    MPI_Win_allocate(size * sizeof(int), sizeof(int), MPI_INFO_NULL, all, &memory, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    if (rank == last) OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win));
    if (rank == last) OK(MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win));
    last_dies();
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win));
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Win_lock(MPI_LOCK_SHARED, last, 0, win));
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Win_lock_all(0, win));
    OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win));
    OK(MPI_Put(&value, 1, MPI_INT, 1, rank, 1, MPI_INT, win));
    OK(MPI_Win_unlock(1, win));
    meet_survivors();
    for (int i = 0; rank == 1 && i < last; i++) CHECK(memory[i] == i + 1);
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Win_fence(0, win));
    OK(MPI_Put(&value, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, win));
    OK(MPI_Win_free(&win));
    CHECK(win == MPI_WIN_NULL);
}

static void file(void) {
    MPI_File f;
    int value = 0;
    OK(MPI_File_open(all, "numbers", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &f));
    last_dies();
    FAILS(MPIX_ERR_PROC_FAILED, MPI_File_write_at_all(f, 4 * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    FAILS(MPIX_ERR_PROC_FAILED, MPI_File_write_ordered(f, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_write_at(f, 4 * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(f, 4 * rank, &value, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(value == rank);
    FAILS(MPIX_ERR_PROC_FAILED, MPI_File_close(&f));
    CHECK(f == MPI_FILE_NULL);
}

/* The ranks in reverse, so that it is the file's rank 0 that dies. */
static void temporary_file(void) {
    MPI_File f;
    MPI_Comm reversed;
    OK(MPI_Comm_split(all, 0, -rank, &reversed));
    OK(MPI_File_open(reversed, "temporary", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &f));
    last_dies();
    FAILS(MPIX_ERR_PROC_FAILED, MPI_File_close(&f));
    meet_survivors();
    CHECK(access("temporary", F_OK));
}

/* The lower half meets the upper, which has lost a rank. Both learn of that, and can meet once it has shrunk. */
static void meet_at_port(int upper_accepts) {
    char port[MPI_MAX_PORT_NAME];
    int upper = rank >= size / 2, accepts = upper == upper_accepts, owner = upper_accepts ? size / 2 : 0, remote;
    MPI_Comm half, rest, both;
    OK(MPI_Comm_split(all, upper, rank, &half));
    if (rank == owner) OK(MPI_Open_port(MPI_INFO_NULL, port));
    OK(MPI_Bcast(port, sizeof port, MPI_CHAR, owner, all));
    last_dies();
    FAILS(MPIX_ERR_PROC_FAILED, (accepts ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, half, &both));
    meet_survivors();
    OK(MPIX_Comm_shrink(half, &rest));
    OK((accepts ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, rest, &both));
    MPI_Comm_remote_size(both, &remote);
    CHECK(remote == size / 2 - !upper);
}

static void accepting(void) { meet_at_port(1); }
static void connecting(void) { meet_at_port(0); }

static void deadlock(void) {
    last_dies();
    await_death();
    MPI_Recv(NULL, 0, MPI_INT, (rank + 1) % last, 0, all, MPI_STATUS_IGNORE);
}

/* The agent of the last rank's host is killed, and with it the second half of the job. */
static void host(void) {
    MPI_Comm rest;
    int flag = 1, members;
    OK(MPIX_Comm_agree(all, &flag));
    if (rank == last) kill(getppid(), SIGKILL);
    if (rank >= size / 2) pause();
    OK(MPIX_Comm_shrink(all, &rest));
    MPI_Comm_size(rest, &members);
    CHECK(members == size / 2);
}

/* Rank 0 runs a command that cuts a host off, and the others must end up with the first two ranks. */
static void cut(void) {
    int one = 1, sum = 0, flag = 1;
    OK(MPIX_Comm_agree(all, &flag));
    if (rank == 0) CHECK(!system(getenv("CUT")));
    while (sum != 2) {
        if (MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, all) == MPI_SUCCESS) continue;
        MPI_Comm rest;
        OK(MPIX_Comm_revoke(all));
        OK(MPIX_Comm_shrink(all, &rest));
        all = rest, sum = 0;
    }
}

/* One replacement dies before it has started, and one after. The third goes on working when its parents have finished. */
static void spawn(void) {
    char *stillborn[] = {"-c", "kill -9 $$", NULL}, *doomed[] = {"doomed", NULL}, *slow[] = {"slow", NULL};
    MPI_Comm rest, both;
    int flag = 1;
    last_dies();
    FAILS(MPIX_ERR_PROC_FAILED, MPI_Comm_spawn(program, slow, 1, MPI_INFO_NULL, 0, all, &both, MPI_ERRCODES_IGNORE));
    OK(MPIX_Comm_shrink(all, &rest));
    FAILS(MPI_ERR_SPAWN, MPI_Comm_spawn("/bin/sh", stillborn, 1, MPI_INFO_NULL, 0, rest, &both, MPI_ERRCODES_IGNORE));
    if (MPI_Comm_spawn(program, doomed, 1, MPI_INFO_NULL, 0, rest, &both, MPI_ERRCODES_IGNORE) == MPI_SUCCESS)
        FAILS(MPIX_ERR_PROC_FAILED, MPI_Recv(NULL, 0, MPI_INT, 0, 0, both, MPI_STATUS_IGNORE));
    OK(MPI_Comm_spawn(program, slow, 1, MPI_INFO_NULL, 0, rest, &both, MPI_ERRCODES_IGNORE));
    OK(MPIX_Comm_agree(both, &flag));
}

static void doomed(void) { raise(SIGKILL); }

static void slow(void) {
    MPI_Comm parent;
    int flag = 1;
    MPI_Comm_get_parent(&parent);
    OK(MPIX_Comm_agree(parent, &flag));
    usleep(2200000); /* longer than a rank stays for a communicator with a dead member */
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &all);
    MPI_Comm_set_errhandler(all, MPI_ERRORS_RETURN);
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    last = size - 1, program = argv[0];
#define CASE(name) if (!strcmp(argv[1], #name)) name()
    CASE(messages);
    CASE(revocation);
    CASE(two_groups);
    CASE(window);
    CASE(file);
    CASE(temporary_file);
    CASE(accepting);
    CASE(connecting);
    CASE(deadlock);
    CASE(host);
    CASE(cut);
    CASE(spawn);
    CASE(doomed);
    CASE(slow);
    MPI_Comm_free(&all);
    OK(MPI_Finalize());
    puts("ok");
    return 0;
}
