/* ranks: 1 */
/* Bad arguments raise their own error class, and change nothing. */
#include "check.h"

#include <stdint.h>

static void types(void) {
    MPI_Datatype type = MPI_INT, stale;
    MPI_Aint lb;
    int size, one[] = {1};
    FAILS(MPI_ERR_TYPE, MPI_Type_free(&type));
    CHECK(type == MPI_INT);
    FAILS(MPI_ERR_TYPE, MPI_Type_get_contents(MPI_INT, 0, 0, 0, NULL, NULL, NULL));
    FAILS(MPI_ERR_COUNT, MPI_Type_contiguous(-1, MPI_INT, &type));
    FAILS(MPI_ERR_COUNT, MPI_Type_contiguous_c(INT64_MAX, MPI_INT, &type));
    FAILS(MPI_ERR_COUNT, MPI_Type_indexed(-1, one, one, MPI_INT, &type));
    FAILS(MPI_ERR_TYPE, MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &type));
    FAILS(MPI_ERR_ARG, MPI_Type_contiguous(1, MPI_INT, NULL));
    FAILS(MPI_ERR_ARG, MPI_Type_indexed(1, NULL, one, MPI_INT, &type));
    FAILS(MPI_ERR_ARG, MPI_Type_create_subarray(1, one, one, one, MPI_ORDER_C, MPI_INT, &type));
    FAILS(MPI_ERR_ARG, MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 7, &type));
    FAILS(MPI_ERR_ARG, MPI_Type_get_extent(MPI_INT, &lb, NULL));

    OK(MPI_Type_vector_c((MPI_Count)1 << 40, 1, 2, MPI_INT, &type));
    OK(MPI_Type_size(type, &size));
    CHECK(size == MPI_UNDEFINED);
    OK(MPI_Pack_size(1, type, MPI_COMM_SELF, &size));
    CHECK(size == MPI_UNDEFINED);
    FAILS(MPI_ERR_ARG, MPI_Type_get_contents_c(type, 0, 0, 0, 1, NULL, NULL, NULL, &stale));
    stale = type;
    OK(MPI_Type_free(&type));
    FAILS(MPI_ERR_TYPE, MPI_Type_commit(&stale));
}

static void packing(void) {
    long values[4] = {1, 0, 1L << 40, 0};
    char packed[16];
    int position = 1, negative = -1;
    MPI_Aint external = 0;
    MPI_Datatype type;
    MPI_Status status = {0};
    OK(MPI_Type_vector(2, 1, 2, MPI_LONG, &type));
    FAILS(MPI_ERR_TYPE, MPI_Pack(values, 1, type, packed, 16, &position, MPI_COMM_SELF));
    OK(MPI_Type_commit(&type));
    FAILS(MPI_ERR_TRUNCATE, MPI_Pack(values, 1, type, packed, 16, &position, MPI_COMM_SELF));
    FAILS(MPI_ERR_TRUNCATE, MPI_Unpack(packed, 16, &position, values, 1, type, MPI_COMM_SELF));
    FAILS(MPI_ERR_ARG, MPI_Pack(values, 1, type, packed, 16, &negative, MPI_COMM_SELF));
    FAILS(MPI_ERR_BUFFER, MPI_Pack(NULL, 1, type, packed, 16, &position, MPI_COMM_SELF));
    FAILS(MPI_ERR_BUFFER, MPI_Pack(MPI_IN_PLACE, 1, MPI_CHAR, packed, 16, &position, MPI_COMM_SELF));
    FAILS(MPI_ERR_BUFFER, MPI_Pack(values, 1, MPI_CHAR, NULL, 16, &position, MPI_COMM_SELF));
    FAILS(MPI_ERR_COUNT, MPI_Pack_size(-1, type, MPI_COMM_SELF, &position));
    FAILS(MPI_ERR_UNSUPPORTED_DATAREP, MPI_Pack_external("xdr", values, 1, type, packed, 16, &external));
    FAILS(MPI_ERR_CONVERSION, MPI_Pack_external("external32", values, 1, type, packed, 16, &external));
    FAILS(MPI_ERR_COUNT, MPI_Status_set_elements(&status, type, -1));
    FAILS(MPI_ERR_ARG, MPI_Get_elements(MPI_STATUS_IGNORE, type, &position));
    CHECK(position == 1 && external == 0 && values[2] == 1L << 40);
    OK(MPI_Type_free(&type));
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    types();
    packing();
    return finish();
}
