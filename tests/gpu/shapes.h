/* Random datatypes, which all ranks draw alike. */
#ifndef SHAPES_H
#define SHAPES_H

#include "driver.h"

/* Count items of type, whose address is offset bytes into span bytes of memory, hold size bytes. */
struct shape {
    const char *name;
    MPI_Datatype type;
    int count, size;
    MPI_Aint offset, span;
};

static inline int draw(int below) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (int)(state >> 33) % below;
}

static inline MPI_Datatype irregular(int blocks, int longest, MPI_Datatype item) {
    int *lengths = calloc(2 * blocks, sizeof(int)), *places = lengths + blocks;
    MPI_Datatype type;
    for (int i = 0, end = 0; i < blocks; end = places[i] + lengths[i], i++) {
        lengths[i] = 1 + draw(longest);
        places[i] = end + draw(lengths[i] + 1);
    }
    MPI_Type_indexed(blocks, lengths, places, item, &type);
    free(lengths);
    return type;
}

/* Returns a shape of at least so many bytes, which spans little more than twice that. */
static inline struct shape draw_shape(int bytes) {
    struct shape s = {0};
    int width = 1 + draw(bytes > 100000 ? 3000 : 40), rows = bytes / width + 1, side = 1;
    MPI_Datatype inner;
    MPI_Aint lower, extent, first, length;
    switch (draw(9)) {
    case 0: s.name = "a vector", MPI_Type_vector(rows, width, width + 1 + draw(width), MPI_BYTE, &s.type); break;
    case 1: s.name = "a falling vector", MPI_Type_vector(rows, width, -2 * width, MPI_BYTE, &s.type); break;
    case 2: s.name = "indexed blocks", s.type = irregular(1 + bytes / 40 / width, width, MPI_DOUBLE); break;
    case 3:
        s.name = "structs";
        MPI_Type_create_struct(3, (int[]){1, 2, 3}, (MPI_Aint[]){0, 8, 28}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE, MPI_CHAR}, &s.type);
        break;
    case 4:
        s.name = "a subarray";
        while (8 * side * side * side < bytes) side++;
        MPI_Type_create_subarray(3, (int[]){side + 1, side + 1, side + 2}, (int[]){side, side, side}, (int[]){0, 1, 1}, MPI_ORDER_C, MPI_DOUBLE, &s.type);
        break;
    case 5:
        s.name = "a nested type", inner = irregular(3, width, MPI_SHORT);
        MPI_Type_vector(2, 3, 4, inner, &s.type), MPI_Type_free(&inner);
        break;
    default: s.name = "bytes", MPI_Type_dup(MPI_BYTE, &s.type);
    }
    MPI_Type_commit(&s.type);
    MPI_Type_size(s.type, &s.size), MPI_Type_get_extent(s.type, &lower, &extent), MPI_Type_get_true_extent(s.type, &first, &length);
    s.count = (bytes + s.size - 1) / s.size, s.size *= s.count;
    s.offset = draw(32) + (first < 0 ? -first : 0);
    s.span = s.offset + first + length + (s.count - 1) * extent + 32;
    return s;
}

#endif
