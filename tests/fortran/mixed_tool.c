/* The C half of mixed.F90, and a tool that must see each of its calls once. */
#include "check.h"

static int exchanges, sets;

int MPI_Sendrecv(const void *out, int count, MPI_Datatype type, int to, int tag, void *in, int room, MPI_Datatype in_type, int from,
                 int in_tag, MPI_Comm comm, MPI_Status *status) {
    exchanges += type == MPI_INTEGER;
    return PMPI_Sendrecv(out, count, type, to, tag, in, room, in_type, from, in_tag, comm, status);
}

/* A tool's own attribute calls are C's, even inside a call from Fortran. */
int MPI_Comm_set_attr(MPI_Comm comm, int key, void *value) {
    int *bound, flag;
    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &flag);
    sets += *bound >= 32767;
    return PMPI_Comm_set_attr(comm, key, value);
}

int MPI_Finalize(void) {
    CHECK(exchanges == 1 && sets == 2);
    puts("ok");
    return PMPI_Finalize();
}

void look_from_c_(MPI_Fint *comm, MPI_Fint *world, MPI_Fint *integer, MPI_Fint *fortran_status, int *key) {
    MPI_Status status;
    MPI_Aint *value;
    int flag, count;
    CHECK(MPI_Comm_f2c(*world) == MPI_COMM_WORLD && MPI_Type_c2f(MPI_INTEGER) == *integer);
    CHECK(MPI_Comm_c2f(MPI_Comm_f2c(*comm)) == *comm);
    MPI_Status_f2c(fortran_status, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(status.MPI_TAG == 4 && count == 1);
    MPI_Comm_get_attr(MPI_Comm_f2c(*comm), *key, &value, &flag);
    CHECK(flag && *value == 41);
    MPI_Comm_set_attr(MPI_Comm_f2c(*comm), *key, (void *)42);
}

void compare_ignores_(void *status, void *statuses) {
    CHECK(status != statuses);
#ifdef MPI_ABI_VERSION
    CHECK((status == MPI_F_STATUS_IGNORE && statuses == MPI_F_STATUSES_IGNORE) ||
          (status == MPI_F08_STATUS_IGNORE && statuses == MPI_F08_STATUSES_IGNORE));
#endif
}
