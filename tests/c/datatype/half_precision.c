/* ranks: 2 */
/* Reductions on the two formats of 16 bits, given as bit patterns. Sums round to nearest and even. */
#include "check.h"

#include <stdint.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

struct format {
    uint16_t one, two, three, minus_three, minus_six, large; /* large + 1 is halfway to the next value */
};

static inline uint16_t reduced(MPI_Datatype type, MPI_Op op, uint16_t first, uint16_t second) {
    uint16_t value = world_rank() ? second : first, result = 0;
    MPI_Allreduce(&value, &result, 1, type, op, MPI_COMM_WORLD);
    return result;
}

static inline void try_format(MPI_Datatype type, struct format f) {
    int size;
    MPI_Type_size(type, &size);
    CHECK(size == 2);
    CHECK(reduced(type, MPI_SUM, f.one, f.two) == f.three);
    CHECK(reduced(type, MPI_SUM, f.large, f.one) == f.large);
    CHECK(reduced(type, MPI_SUM, f.large + 1, f.one) == f.large + 2);
    CHECK(reduced(type, MPI_PROD, f.two, f.minus_three) == f.minus_six);
    CHECK(reduced(type, MPI_MIN, f.minus_three, f.minus_six) == f.minus_six);
    CHECK(reduced(type, MPI_MAX, f.minus_three, f.one) == f.one);

    unsigned char packed[2];
    MPI_Aint position = 0;
    MPI_Pack_external("external32", &f.three, 1, type, packed, sizeof packed, &position);
    CHECK(packed[0] == f.three >> 8 && packed[1] == (f.three & 0xff));
}

int main(void) {
    MPI_Init(NULL, NULL);
#ifdef MPIX_C_FLOAT16
    try_format(MPIX_C_FLOAT16, (struct format){0x3c00, 0x4000, 0x4200, 0xc200, 0xc600, 0x6800});
#endif
#ifdef MPIX_BFLOAT16
    try_format(MPIX_BFLOAT16, (struct format){0x3f80, 0x4000, 0x4040, 0xc040, 0xc0c0, 0x4380});
#endif
#ifdef MPI_ABI_VERSION
    CHECK(MPIX_SHORT_FLOAT == MPIX_C_FLOAT16 && MPIX_BFLOAT16 != MPI_DATATYPE_NULL);
#endif
    return finish();
}
