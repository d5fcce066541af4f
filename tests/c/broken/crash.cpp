#include <mpi.h>

#include <stdexcept>

namespace mesh {
template <class T> struct Grid {
    __attribute__((noinline)) void refine() {
        throw std::runtime_error("too fine"); /* @throw */
    }
};
} // namespace mesh

int main() {
    MPI_Init(nullptr, nullptr);
    mesh::Grid<double>().refine();
    MPI_Finalize();
}
