/* Sessions of ranks that start MPI at different times, or never. The argument says which play. */
#include "events.h"

static MPI_Session session;

/* Several ranks may wait for one flag. */
static void await(const char *event) {
    while (access(event, F_OK)) usleep(1000);
}

static void begin(void) { OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session)); }

static MPI_Group ranks(int first, int last) {
    MPI_Group all, some;
    OK(MPI_Group_from_session_pset(session, "mpi://WORLD", &all));
    OK(MPI_Group_range_incl(all, 1, (int[][3]){{first, last, 1}}, &some));
    return some;
}

/* Returns how many members share memory with this one, after enough collectives to have used that. */
static int exercise(MPI_Comm comm) {
    int size, sum, *cell;
    MPI_Comm near;
    MPI_Win win;
    MPI_Comm_size(comm, &size);
    for (int i = 0; i < 10; i++) {
        MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, comm);
        CHECK(sum == i * size);
    }
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &cell, &win);
    *cell = 0;
    MPI_Win_fence(0, win);
    for (int rank = 0; rank < size; rank++) MPI_Accumulate(&size, 1, MPI_INT, rank, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    CHECK(*cell == size * size);
    MPI_Win_free(&win);
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &near);
    MPI_Comm_size(near, &size);
    return size;
}

static int work_among(int first, int last) {
    MPI_Comm comm;
    OK(MPI_Comm_create_from_group(ranks(first, last), "some", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    return exercise(comm);
}

/* Of five ranks, 0 never uses MPI, and 1 is the first to and has gone before 3 and 4 begin. */
static void bystanders(int rank) {
    if (rank == 0) {
        await("done");
        exit(0);
    }
    if (rank == 1) {
        begin();
        work_among(1, 1);
        raise_flag("1 has begun");
        await("2 has begun");
        MPI_Session_finalize(&session);
        FILE *pid = fopen("pid.new", "w");
        fprintf(pid, "%d", getpid());
        fclose(pid);
        rename("pid.new", "pid");
        exit(0);
    }
    if (rank == 2) {
        await("1 has begun");
        begin();
        raise_flag("2 has begun");
    } else {
        int first;
        await("pid");
        CHECK(fscanf(fopen("pid", "r"), "%d", &first) == 1);
        await_exit(first);
        begin();
    }
    MPI_Comm inter, merged;
    MPI_Group two = ranks(2, 2), others = ranks(3, 4);
    OK(MPI_Intercomm_create_from_groups(rank == 2 ? two : others, 0, rank == 2 ? others : two, 0, "across", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter));
    MPI_Intercomm_merge(inter, rank > 2, &merged);
    int near = exercise(merged);
    CHECK(work_among(2, 4) == near);
    if (rank == 2) printf("%d near\n", near), raise_flag("done");
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    int rank = atoi(getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK"));
    if (!strcmp(argv[1], "bystanders")) bystanders(rank);
    if (!strcmp(argv[1], "needed")) {
        if (rank == 0) return 0;
        begin();
        work_among(0, 2);
    }
    if (!strcmp(argv[1], "alone first")) {
        if (rank != 1) await("1 has worked");
        begin();
        work_among(rank, rank);
        raise_flag("1 has worked");
        printf("%d near\n", work_among(0, 2));
    }
    if (!strcmp(argv[1], "beside Init")) {
        if (rank == 0) MPI_Init(NULL, NULL);
        begin();
        if (rank < 2) work_among(0, 1);
        if (rank > 0) MPI_Init(NULL, NULL);
        printf("%d near\n", exercise(MPI_COMM_WORLD));
        MPI_Finalize();
    }
    if (!strcmp(argv[1], "deadlock")) {
        MPI_Comm pair;
        begin();
        OK(MPI_Comm_create_from_group(ranks(rank & 2, rank | 1), "pair", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &pair));
        MPI_Recv(NULL, 0, MPI_INT, !(rank & 1), 0, pair, MPI_STATUS_IGNORE);
    }
    return MPI_Session_finalize(&session);
}
