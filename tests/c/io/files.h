/* What the tests of files share. */
#ifndef FILES_H
#define FILES_H

#include "check.h"

/* Collective: opens a file that holds exactly these bytes. */
static inline MPI_File open_with(const char *name, int mode, const void *bytes, size_t size) {
    MPI_File file;
    if (world_rank() == 0) {
        FILE *f = fopen(name, "wb");
        CHECK(f && fwrite(bytes, 1, size, f) == size && fclose(f) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    OK(MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file));
    return file;
}

/* Collective: whether a closed file holds exactly these bytes. */
static inline int file_holds(const char *name, const void *bytes, size_t size) {
    MPI_Barrier(MPI_COMM_WORLD);
    FILE *f = fopen(name, "rb");
    CHECK(f);
    size_t same = 0;
    while (same < size && getc(f) == ((const unsigned char *)bytes)[same]) same++;
    int equal = same == size && getc(f) == EOF;
    fclose(f);
    return equal;
}

#endif
