#include <cstdio>
#include <mpi.h>

int main() {
    int ranks, length;
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Init(nullptr, nullptr);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Get_library_version(version, &length);
    std::printf("C++ on %d ranks of %.5s\n", ranks, version);
    return MPI_Finalize();
}
