/* ranks: 2 */
/* Partitions arrive one by one, though the two sides cut the data differently, even inside an item. */
#include "check.h"

enum { INTS = 60 };

int main(void) {
    int data[INTS], flag;
    MPI_Request request;
    MPI_Datatype fifteen;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Type_contiguous(15, MPI_INT, &fifteen), MPI_Type_commit(&fifteen);
    for (int wide = 0; wide < 2; wide++) {
        if (world_rank() == 0) {
            if (wide) MPI_Psend_init_c(data, 6, 10, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
            else MPI_Psend_init(data, 6, 10, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
            for (int i = 0; i < INTS; i++) data[i] = i + wide;
            FAILS(MPI_ERR_REQUEST, MPI_Pready(0, request));
            MPI_Start(&request);
            OK(MPI_Pready_range(3, 5, request));
            FAILS(MPI_ERR_ARG, MPI_Pready(3, request));
            FAILS(MPI_ERR_ARG, MPI_Pready(6, request));
            FAILS(MPI_ERR_REQUEST, MPI_Request_free(&request));
            MPI_Barrier(MPI_COMM_WORLD);
            OK(MPI_Pready_list(2, ((int[]){2, 0}), request));
            OK(MPI_Pready(1, request));
        } else {
            if (wide) MPI_Precv_init_c(data, 4, 1, fifteen, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
            else MPI_Precv_init(data, 4, 15, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
            MPI_Start(&request);
            do MPI_Parrived(request, 2, &flag); while (!flag);
            CHECK(data[30] == 30 + wide && data[44] == 44 + wide);
            CHECK(!MPI_Parrived(request, 1, &flag) && !flag);
            MPI_Barrier(MPI_COMM_WORLD);
        }
        OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
        for (int i = 0; i < INTS; i++) CHECK(data[i] == i + wide);
        OK(MPI_Request_free(&request));
    }
    return finish();
}
