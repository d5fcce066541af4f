/* ranks: 1 2 */
/* Each constructor and its large-count twin select the right ints, have the right bounds, and decode
   into their own arguments. */
#include "check.h"

enum { MOST = 32 };
typedef struct {
    int n;
    MPI_Count at[MOST];
} list;
#define LIST(...) (list){(int)(sizeof(MPI_Count[]){__VA_ARGS__} / sizeof(MPI_Count)), {__VA_ARGS__}}
#define NONE (list){0, {0}}
#define INTS(...) (int[]){__VA_ARGS__}
#define AINTS(...) (MPI_Aint[]){__VA_ARGS__}
#define COUNTS(...) (MPI_Count[]){__VA_ARGS__}

static void check_layout(MPI_Datatype type, MPI_Aint lb, MPI_Aint extent, list picks) {
    int numbers[200], got[MOST], size, ranks, rank = world_rank();
    MPI_Count low = picks.at[0], high = low, a, b;
    MPI_Aint x, y;
    for (int i = 0; i < 200; i++) numbers[i] = i - 100;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Type_commit(&type);
    MPI_Sendrecv(&numbers[100], 1, type, (rank + 1) % ranks, 0, got, MOST, MPI_INT, (rank + ranks - 1) % ranks, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < picks.n; i++) {
        CHECK(got[i] == picks.at[i]);
        if (picks.at[i] < low) low = picks.at[i];
        if (picks.at[i] > high) high = picks.at[i];
    }
    MPI_Type_size(type, &size);
    MPI_Type_size_c(type, &a);
    MPI_Type_size_x(type, &b);
    CHECK(size == 4 * picks.n && a == size && b == size);
    MPI_Type_get_extent(type, &x, &y);
    MPI_Type_get_extent_c(type, &a, &b);
    CHECK(x == lb && y == extent && a == x && b == y);
    MPI_Type_get_true_extent(type, &x, &y);
    MPI_Type_get_true_extent_c(type, &a, &b);
    CHECK(x == 4 * low && y == 4 * (high + 1 - low) && a == x && b == y);
    MPI_Type_get_extent_x(type, &a, &b);
    CHECK(a == lb && b == extent);
    MPI_Type_get_true_extent_x(type, &a, &b);
    CHECK(a == x && b == y);
}

static void check_contents(MPI_Datatype type, int combiner, list integers, list addresses, list counts) {
    int ints[MOST], got, ni, na, nd;
    MPI_Aint aints[MOST];
    MPI_Count large[MOST], n[4];
    MPI_Datatype types[MOST];
    MPI_Type_get_envelope_c(type, &n[0], &n[1], &n[2], &n[3], &got);
    CHECK(got == combiner && n[0] == integers.n && n[1] == addresses.n && n[2] == counts.n);
    CHECK(n[3] == (combiner == MPI_COMBINER_STRUCT ? 2 : 1));
    if (counts.n > 0) {
        FAILS(MPI_ERR_TYPE, MPI_Type_get_envelope(type, &ni, &na, &nd, &got));
        FAILS(MPI_ERR_TYPE, MPI_Type_get_contents(type, MOST, MOST, MOST, ints, aints, types));
        OK(MPI_Type_get_contents_c(type, n[0], n[1], n[2], n[3], ints, aints, large, types));
    } else {
        OK(MPI_Type_get_envelope(type, &ni, &na, &nd, &got));
        CHECK(got == combiner && ni == n[0] && na == n[1] && nd == n[3]);
        OK(MPI_Type_get_contents(type, ni, na, nd, ints, aints, types));
    }
    for (int i = 0; i < integers.n; i++) CHECK(ints[i] == integers.at[i]);
    for (int i = 0; i < addresses.n; i++) CHECK(aints[i] == addresses.at[i]);
    for (int i = 0; i < counts.n; i++) CHECK(large[i] == counts.at[i]);
    for (int i = 0; i < n[3]; i++) CHECK(types[i] == MPI_INT);
}

static MPI_Datatype small, large;

static void check_both(MPI_Aint lb, MPI_Aint extent, list picks) {
    check_layout(small, lb, extent, picks);
    check_layout(large, lb, extent, picks);
    OK(MPI_Type_free(&small));
    OK(MPI_Type_free(&large));
    CHECK(small == MPI_DATATYPE_NULL && large == MPI_DATATYPE_NULL);
}

static void regular_blocks(void) {
    MPI_Type_contiguous(3, MPI_INT, &small);
    MPI_Type_contiguous_c(3, MPI_INT, &large);
    check_contents(small, MPI_COMBINER_CONTIGUOUS, LIST(3), NONE, NONE);
    check_contents(large, MPI_COMBINER_CONTIGUOUS, NONE, NONE, LIST(3));
    check_both(0, 12, LIST(0, 1, 2));

    MPI_Type_vector(3, 2, -5, MPI_INT, &small);
    MPI_Type_vector_c(3, 2, -5, MPI_INT, &large);
    check_contents(small, MPI_COMBINER_VECTOR, LIST(3, 2, -5), NONE, NONE);
    check_contents(large, MPI_COMBINER_VECTOR, NONE, NONE, LIST(3, 2, -5));
    check_both(-40, 48, LIST(0, 1, -5, -4, -10, -9));

    MPI_Type_create_hvector(2, 1, 12, MPI_INT, &small);
    MPI_Type_create_hvector_c(2, 1, 12, MPI_INT, &large);
    check_contents(small, MPI_COMBINER_HVECTOR, LIST(2, 1), LIST(12), NONE);
    check_contents(large, MPI_COMBINER_HVECTOR, NONE, NONE, LIST(2, 1, 12));
    check_both(0, 16, LIST(0, 3));

    MPI_Type_create_resized(MPI_INT, 8, -20, &small);
    MPI_Type_create_resized_c(MPI_INT, 8, -20, &large);
    check_contents(small, MPI_COMBINER_RESIZED, NONE, LIST(8, -20), NONE);
    check_contents(large, MPI_COMBINER_RESIZED, NONE, NONE, LIST(8, -20));
    check_both(8, -20, LIST(0));

    MPI_Type_dup(MPI_INT, &small);
    MPI_Type_dup(small, &large);
    check_contents(small, MPI_COMBINER_DUP, NONE, NONE, NONE);
    check_both(0, 4, LIST(0));
}

static void listed_blocks(void) {
    MPI_Type_indexed(3, INTS(2, 0, 1), INTS(4, 50, 1), MPI_INT, &small);
    MPI_Type_indexed_c(3, COUNTS(2, 0, 1), COUNTS(4, 50, 1), MPI_INT, &large);
    check_contents(small, MPI_COMBINER_INDEXED, LIST(3, 2, 0, 1, 4, 50, 1), NONE, NONE);
    check_contents(large, MPI_COMBINER_INDEXED, NONE, NONE, LIST(3, 2, 0, 1, 4, 50, 1));
    check_both(4, 20, LIST(4, 5, 1));

    MPI_Type_create_hindexed(2, INTS(1, 2), AINTS(-8, 4), MPI_INT, &small);
    MPI_Type_create_hindexed_c(2, COUNTS(1, 2), COUNTS(-8, 4), MPI_INT, &large);
    check_contents(small, MPI_COMBINER_HINDEXED, LIST(2, 1, 2), LIST(-8, 4), NONE);
    check_contents(large, MPI_COMBINER_HINDEXED, NONE, NONE, LIST(2, 1, 2, -8, 4));
    check_both(-8, 20, LIST(-2, 1, 2));

    MPI_Type_create_indexed_block(2, 3, INTS(7, 0), MPI_INT, &small);
    MPI_Type_create_indexed_block_c(2, 3, COUNTS(7, 0), MPI_INT, &large);
    check_contents(small, MPI_COMBINER_INDEXED_BLOCK, LIST(2, 3, 7, 0), NONE, NONE);
    check_contents(large, MPI_COMBINER_INDEXED_BLOCK, NONE, NONE, LIST(2, 3, 7, 0));
    check_both(0, 40, LIST(7, 8, 9, 0, 1, 2));

    MPI_Type_create_hindexed_block(2, 1, AINTS(16, 40), MPI_INT, &small);
    MPI_Type_create_hindexed_block_c(2, 1, COUNTS(16, 40), MPI_INT, &large);
    check_contents(small, MPI_COMBINER_HINDEXED_BLOCK, LIST(2, 1), LIST(16, 40), NONE);
    check_contents(large, MPI_COMBINER_HINDEXED_BLOCK, NONE, NONE, LIST(2, 1, 16, 40));
    check_both(16, 28, LIST(4, 10));

    MPI_Datatype types[] = {MPI_INT, MPI_INT};
    MPI_Type_create_struct(2, INTS(1, 3), AINTS(20, 0), types, &small);
    MPI_Type_create_struct_c(2, COUNTS(1, 3), COUNTS(20, 0), types, &large);
    check_contents(small, MPI_COMBINER_STRUCT, LIST(2, 1, 3), LIST(20, 0), NONE);
    check_contents(large, MPI_COMBINER_STRUCT, NONE, NONE, LIST(2, 1, 3, 20, 0));
    check_both(0, 24, LIST(5, 0, 1, 2));
}

static void arrays(void) {
    enum { C = MPI_ORDER_C, F = MPI_ORDER_FORTRAN, BLOCK = MPI_DISTRIBUTE_BLOCK, CYCLIC = MPI_DISTRIBUTE_CYCLIC };
    enum { USUAL = MPI_DISTRIBUTE_DFLT_DARG };
    MPI_Type_create_subarray(2, INTS(4, 5), INTS(2, 3), INTS(1, 2), C, MPI_INT, &small);
    MPI_Type_create_subarray_c(2, COUNTS(5, 4), COUNTS(3, 2), COUNTS(2, 1), F, MPI_INT, &large);
    check_contents(small, MPI_COMBINER_SUBARRAY, LIST(2, 4, 5, 2, 3, 1, 2, C), NONE, NONE);
    check_contents(large, MPI_COMBINER_SUBARRAY, LIST(2, F), NONE, LIST(5, 4, 3, 2, 2, 1));
    check_both(0, 80, LIST(7, 8, 9, 12, 13, 14));

    MPI_Type_create_darray(4, 3, 2, INTS(3, 7), INTS(BLOCK, CYCLIC), INTS(USUAL, 2), INTS(2, 2), C, MPI_INT, &small);
    MPI_Type_create_darray_c(4, 3, 2, COUNTS(7, 3), INTS(CYCLIC, BLOCK), INTS(2, USUAL), INTS(2, 2), F, MPI_INT, &large);
    check_contents(small, MPI_COMBINER_DARRAY, LIST(4, 3, 2, 3, 7, BLOCK, CYCLIC, USUAL, 2, 2, 2, C), NONE, NONE);
    check_contents(large, MPI_COMBINER_DARRAY, LIST(4, 3, 2, CYCLIC, BLOCK, 2, USUAL, 2, 2, F), NONE, LIST(7, 3));
    check_both(0, 84, LIST(16, 17, 20));
}

static void freed_part_lives_on(void) {
    MPI_Datatype part;
    int count;
    MPI_Type_vector(2, 1, 2, MPI_INT, &part);
    MPI_Type_contiguous(2, part, &small);
    MPI_Type_free(&part);
    OK(MPI_Type_get_contents(small, 1, 0, 1, &count, NULL, &part));
    check_contents(part, MPI_COMBINER_VECTOR, LIST(2, 1, 2), NONE, NONE);
    MPI_Type_contiguous(count, part, &large);
    OK(MPI_Type_free(&part));
    check_both(0, 24, LIST(0, 2, 3, 5));
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    regular_blocks();
    listed_blocks();
    arrays();
    freed_part_lives_on();
    return finish();
}
