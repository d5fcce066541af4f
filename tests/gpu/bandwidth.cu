// The time of messages between the device buffers of two ranks, beside that of a bare cudaMemcpy of as many bytes.
// A message's time is half a round trip. Each figure is the median of up to 21 repetitions, after two that warm up.
#include "check.h"

#include <algorithm>
#include <vector>

#define CUDA(call) CHECK((call) == cudaSuccess)

static int rank;

template <class Step> static double seconds(Step step) {
    std::vector<double> times;
    step(), step();
    for (int more = 1; more;) {
        double began = MPI_Wtime();
        step();
        times.push_back(MPI_Wtime() - began);
        more = times.size() < 21 && times.back() * times.size() < 0.3;
        MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

static double message(void *buffer, int count, MPI_Datatype type) {
    return seconds([&] {
        if (rank == 0) MPI_Send(buffer, count, type, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(buffer, count, type, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) MPI_Send(buffer, count, type, 0, 0, MPI_COMM_WORLD);
    }) / 2;
}

static double bare(void *to, void *from, size_t size) {
    return seconds([&] {
        if (rank == 0) CUDA(cudaMemcpy(to, from, size, cudaMemcpyDefault)), CUDA(cudaDeviceSynchronize());
    });
}

static void report(const char *what, size_t size, double time, double copy) {
    if (rank == 0) printf("%-24s %10zu %10.1f %8.1f %12.1f %6.0f%%\n", what, size, time * 1e6, size / time / 1e9, size / copy / 1e9, 100 * copy / time);
}

int main() {
    const int most = 1 << 30, some = 64 << 20;
    char *device, *second, *pooled, *pinned, *pageable = (char *)calloc(some, 1);
    cudaDeviceProp properties;
    MPI_Init(NULL, NULL);
    rank = world_rank();
    double unloaded = message(pageable, 8, MPI_BYTE);
    CUDA(cudaGetDeviceProperties(&properties, 0));
    CUDA(cudaMalloc(&device, most)), CUDA(cudaMalloc(&second, most));
    CUDA(cudaMallocAsync(&pooled, some, 0)), CUDA(cudaMallocHost(&pinned, some));
    for (int i = 0; i < some; i++) pageable[i] = rand();
    for (int at = 0; at < most; at += some) CUDA(cudaMemcpy(device + at, pageable, some, cudaMemcpyDefault));
    double loaded = message(pageable, 8, MPI_BYTE);
    if (rank == 0) printf("%s\n8 bytes of host memory: %.2f us before the driver is loaded, %.2f us after\n", properties.name, unloaded * 1e6, loaded * 1e6);
    if (rank == 0) printf("%-24s %10s %10s %8s %12s %7s\n", "", "bytes", "us", "GB/s", "cudaMemcpy", "share");

    for (int size : {8, 64 << 10, 1 << 20, 16 << 20, some, 256 << 20, most})
        report("cudaMalloc", size, message(device, size, MPI_BYTE), bare(second, device, size));
    double copy = bare(second, device, some);
    report("cudaMallocAsync", some, message(pooled, some, MPI_BYTE), copy);
    report("MPI_Bcast", some, seconds([&] { MPI_Bcast(device, some, MPI_BYTE, 0, MPI_COMM_WORLD); }), copy);

    MPI_Datatype column, scattered;
    std::vector<int> places(1 << 17);
    for (size_t i = 0; i < places.size(); i++) places[i] = 8 * i + rand() % 7;
    MPI_Type_vector(places.size(), 1, 8, MPI_DOUBLE, &column), MPI_Type_commit(&column);
    MPI_Type_create_indexed_block(places.size(), 1, places.data(), MPI_DOUBLE, &scattered), MPI_Type_commit(&scattered);
    report("vector of doubles", 1 << 20, message(device, 1, column), bare(second, device, 1 << 20));
    report("indexed doubles", 1 << 20, message(device, 1, scattered), bare(second, device, 1 << 20));

    if (rank == 0) puts("Through host memory, beside a cudaMemcpy to pageable memory:");
    copy = bare(pageable, device, some);
    report("device to host and back", some, message(rank ? pageable : device, some, MPI_BYTE), copy);
    report("MPI_Allreduce", some, seconds([&] { MPI_Allreduce(device, second, some / 4, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD); }), copy);
    report("(cudaMemcpy to pinned)", some, bare(pinned, device, some), copy);
    MPI_Finalize();
}
