/* ranks: 1 */
/* Pairs and structs are laid out as the compiler does it, and unnamed predefined types are constants. */
#include "check.h"

#include <stddef.h>
#include <stdint.h>

static void check_size(MPI_Datatype type, size_t size, size_t extent, size_t true_extent) {
    int got;
    MPI_Aint lb, reach;
    MPI_Type_size(type, &got);
    MPI_Type_get_extent(type, &lb, &reach);
    CHECK((size_t)got == size && lb == 0 && (size_t)reach == extent);
    MPI_Type_get_true_extent(type, &lb, &reach);
    CHECK(lb == 0 && (size_t)reach == true_extent);
}

/* Sets pair, and checks it and the struct of the same members against C's. */
#define CHECK_PAIR(V, I, value_type, index_type)                                                       \
    do {                                                                                               \
        typedef struct { V value; I index; } both;                                                     \
        MPI_Datatype own, types[] = {value_type, index_type};                                          \
        MPI_Type_get_value_index(value_type, index_type, &pair);                                       \
        MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(both, index)}, types, &own); \
        check_size(pair, sizeof(V) + sizeof(I), sizeof(both), offsetof(both, index) + sizeof(I));      \
        check_size(own, sizeof(V) + sizeof(I), sizeof(both), offsetof(both, index) + sizeof(I));       \
        MPI_Type_free(&own);                                                                           \
    } while (0)

static void pairs(void) {
    MPI_Datatype pair, again, parts[2];
    int integers, addresses, types, combiner;
    CHECK_PAIR(float, int, MPI_FLOAT, MPI_INT);
    CHECK(pair == MPI_FLOAT_INT);
    CHECK_PAIR(double, int, MPI_DOUBLE, MPI_INT);
    CHECK(pair == MPI_DOUBLE_INT);
    CHECK_PAIR(long, int, MPI_LONG, MPI_INT);
    CHECK(pair == MPI_LONG_INT);
    CHECK_PAIR(short, int, MPI_SHORT, MPI_INT);
    CHECK(pair == MPI_SHORT_INT);
    CHECK_PAIR(long double, int, MPI_LONG_DOUBLE, MPI_INT);
    CHECK(pair == MPI_LONG_DOUBLE_INT);
    CHECK_PAIR(int, int, MPI_INT, MPI_INT);
    MPI_Type_get_envelope(pair, &integers, &addresses, &types, &combiner);
    CHECK(pair == MPI_2INT && combiner == MPI_COMBINER_NAMED && integers + addresses + types == 0);

    CHECK_PAIR(int8_t, uint64_t, MPI_INT8_T, MPI_UINT64_T);
    MPI_Type_get_value_index(MPI_INT8_T, MPI_UINT64_T, &again);
    MPI_Type_get_envelope(pair, &integers, &addresses, &types, &combiner);
    CHECK(again == pair && combiner == MPI_COMBINER_VALUE_INDEX && integers + addresses == 0 && types == 2);
    OK(MPI_Type_get_contents(pair, 0, 0, 2, NULL, NULL, parts));
    CHECK(parts[0] == MPI_INT8_T && parts[1] == MPI_UINT64_T);
    FAILS(MPI_ERR_TYPE, MPI_Type_free(&pair));
    OK(MPI_Type_get_value_index(MPI_INT, MPI_DOUBLE, &pair));
    CHECK(pair == MPI_DATATYPE_NULL);
}

static void fortran_kinds(void) {
    MPI_Datatype type, again;
    int arguments[2], integers, addresses, types, combiner;
    MPI_Type_create_f90_integer(10, &type);
    check_size(type, 8, 8, 8);
    MPI_Type_create_f90_complex(6, 38, &type);
    check_size(type, 16, 16, 16);
    MPI_Type_create_f90_real(6, MPI_UNDEFINED, &type);
    MPI_Type_create_f90_real(6, MPI_UNDEFINED, &again);
    check_size(type, 4, 4, 4);
    MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    OK(MPI_Type_get_contents(type, 2, 0, 0, arguments, NULL, NULL));
    CHECK(again == type && combiner == MPI_COMBINER_F90_REAL && integers == 2 && addresses + types == 0);
    CHECK(arguments[0] == 6 && arguments[1] == MPI_UNDEFINED);
    FAILS(MPI_ERR_TYPE, MPI_Type_free(&type));

    MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type);
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 2, &again);
    CHECK(type == MPI_REAL8 && again == MPI_INTEGER2);
}

static int is_named(MPI_Datatype type, const char *want) {
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Type_get_name(type, name, &length);
    return !strcmp(name, want);
}

static void names(void) {
    MPI_Datatype unnamed;
    MPI_Type_create_f90_integer(3, &unnamed);
    CHECK(is_named(unnamed, "") && is_named(MPI_2INT, "MPI_2INT"));
    CHECK(is_named(MPI_C_FLOAT_COMPLEX, "MPI_C_COMPLEX") && is_named(MPI_LONG_LONG, "MPI_LONG_LONG_INT"));
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    pairs();
    fortran_kinds();
    names();
    return finish();
}
