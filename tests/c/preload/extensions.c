/* Built with a vendor's header: its extensions are answered, served or refused by name. */
#include "check.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>

static int unoffered(void) {
    char a[OMPI_AFFINITY_STRING_MAX], b[OMPI_AFFINITY_STRING_MAX], c[OMPI_AFFINITY_STRING_MAX];
    return OMPI_Affinity_str(OMPI_AFFINITY_RSRC_STRING_FMT, a, b, c);
}

static void forerunner(void) {
    int one = 1, sum = 0, length;
    MPI_Request request;
    OK(MPIX_Allreduce_init(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request));
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    CHECK(sum == 2);

    char version[MPI_MAX_LIBRARY_VERSION_STRING], wanted[64]; /* as PETSc checks it */
    MPI_Get_library_version(version, &length);
    sprintf(wanted, "in place of Open MPI v%d.%d", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION);
    CHECK(!strncmp(version, "mpigo ", 6) && strstr(version, wanted));
}
#else
static int unoffered(void) { return MPIX_Grequest_class_allocate(0, NULL, NULL); }

static void forerunner(void) {
    int class, supported = 1;
    MPI_Add_error_class(&class);
    OK(MPIX_Delete_error_class(class));
    CHECK(MPIX_Delete_error_class(class) != MPI_SUCCESS);
    OK(MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported));
    CHECK(!supported);
}
#endif

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc == 1) MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    FAILS(MPI_ERR_UNSUPPORTED_OPERATION, unoffered());
    CHECK(MPIX_Query_cuda_support() == 0);
    forerunner();
    return finish();
}
