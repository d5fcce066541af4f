/*
 * Computes pi, and saves the work in a file that any machine can read.
 *
 *     mpicc examples/external32.c -o external32 && mpiexec -n 4 ./external32 [FILE]
 *
 * Each rank integrates 4 / (1 + x^2) over its own part of [0, 1], and a reduction adds the parts
 * up. The file holds each rank's part and then the sum. In the "external32" representation they
 * are big-endian IEEE doubles, whatever wrote them: numpy.fromfile(FILE, ">f8") reads them too.
 */
#include <mpi.h>
#include <stdio.h>

enum { STEPS_PER_RANK = 250000 };

static double integrate(int rank, int ranks) {
    double width = 1.0 / STEPS_PER_RANK / ranks, area = 0;
    for (int step = 0; step < STEPS_PER_RANK; step++) {
        double x = ((double)rank * STEPS_PER_RANK + step + 0.5) * width;
        area += 4 / (1 + x * x) * width;
    }
    return area;
}

static void save(const char *name, int rank, int ranks, double part, double sum) {
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_set_size(file, 0);
    /* From here on, offsets count doubles, and each is converted on its way to the file. */
    MPI_File_set_view(file, 0, MPI_DOUBLE, MPI_DOUBLE, "external32", MPI_INFO_NULL);
    MPI_File_write_at_all(file, rank, &part, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_File_write_at(file, ranks, &sum, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* Prints each double in the file twice: as the bytes that are there, and as the value they stand for. */
static void show(const char *name, int ranks) {
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL);
    for (int i = 0; i <= ranks; i++) {
        unsigned char bytes[8];
        double value;
        MPI_File_read_at(file, 8 * i, bytes, 8, MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_File_read_at(file, 8 * i, &value, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
        for (int b = 0; b < 8; b++) printf(" %02x", bytes[b]);
        if (i < ranks) printf("   %.10f  from rank %d\n", value, i);
        else printf("   %.10f  their sum\n", value);
    }
    MPI_File_close(&file);
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* Calls on files return their errors. This makes them end the job with a message instead. */
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);

    const char *name = argc > 1 ? argv[1] : "pi.external32";
    double part = integrate(rank, ranks), pi = 0;
    MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    save(name, rank, ranks, part, pi);
    if (rank == 0) {
        printf("%d ranks reduced their parts to pi = %.10f and wrote %s:\n", ranks, pi, name);
        show(name, ranks);
    }
    MPI_Finalize();
    return 0;
}
