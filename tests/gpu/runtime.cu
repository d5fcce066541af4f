// A program of the CUDA runtime, which loads the driver after MPI_Init: MPI follows its default stream,
// does not wait for its other streams, and does not disturb a graph that it is capturing.
#include "check.h"

#include <mpi-ext.h>
#include <vector>

#define CUDA(call) CHECK((call) == cudaSuccess)

__global__ void fill_late(int *values, int count, int value) {
    for (long began = clock64(); clock64() - began < 40000000;) {}
    for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] = value + i;
}

__global__ void wait_for(volatile int *flag) {
    for (long began = clock64(); !*flag && clock64() - began < 20000000000;) {}
}

enum { MOST = 1 << 20 };
static int rank, *values;

static void pass(int count) {
    if (rank == 0) OK(MPI_Send(values, count, MPI_INT, 1, 0, MPI_COMM_WORLD));
    else OK(MPI_Recv(values, count, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

static void expect(int count, int value) {
    std::vector<int> got(count);
    CUDA(cudaMemcpy(got.data(), values, count * sizeof(int), cudaMemcpyDeviceToHost));
    for (int i = 0; i < count; i++) CHECK(got[i] == value + i);
}

int main() {
    MPI_Init(NULL, NULL);
    rank = world_rank();
    CHECK(MPIX_Query_cuda_support());
    OK(MPI_Bcast(&rank, 0, MPI_INT, 0, MPI_COMM_WORLD));
    CUDA(cudaMalloc(&values, MOST * sizeof(int)));
    for (int count : {1, 10000, (int)MOST}) {
        for (int late = 0; late <= 3 * rank; late++) fill_late<<<1, 256>>>(values, count, rank ? -1 : count);
        pass(count);
        expect(count, count);
    }

    int *flag;
    cudaStream_t stream;
    cudaGraph_t graph;
    CUDA(cudaMallocHost(&flag, sizeof *flag));
    CUDA(cudaStreamCreate(&stream));
    *flag = 1;
    wait_for<<<1, 1, 0, stream>>>(flag); // loads the kernel, which waits for the device
    CUDA(cudaDeviceSynchronize());
    *flag = 0;
    wait_for<<<1, 1, 0, stream>>>(flag);
    for (int count : {1, 10000, (int)MOST}) pass(count);
    CHECK(cudaStreamQuery(stream) == cudaErrorNotReady);
    *flag = 1;
    CUDA(cudaStreamSynchronize(stream));

    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    wait_for<<<1, 1, 0, stream>>>(flag);
    for (int count : {1, 10000, (int)MOST}) pass(count);
    CUDA(cudaStreamEndCapture(stream, &graph));
    expect(MOST, MOST);
    CUDA(cudaDeviceReset());
    return finish();
}
