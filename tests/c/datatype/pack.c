/* ranks: 1 */
/* Variables named by their addresses are packed, natively and in external32, and counted by elements. */
#include "check.h"

static struct {
    short code;
    double unsent, weight;
    long total;
} v;
static MPI_Datatype record;

static void fill(void) { v.code = -2, v.unsent = 9, v.weight = 1.5, v.total = -3; }

static void check_and_clear(void) {
    CHECK(v.code == -2 && v.unsent == 0 && v.weight == 1.5 && v.total == -3);
    memset(&v, 0, sizeof v);
}

static void native(void) {
    char packed[36];
    int size, position = 0;
    MPI_Count large_size, large_position = 18;
    MPI_Pack_size(2, record, MPI_COMM_WORLD, &size);
    MPI_Pack_size_c(2, record, MPI_COMM_WORLD, &large_size);
    CHECK(size == 36 && large_size == 36);
    fill();
    MPI_Pack(MPI_BOTTOM, 1, record, packed, size, &position, MPI_COMM_WORLD);
    MPI_Pack_c(MPI_BOTTOM, 1, record, packed, size, &large_position, MPI_COMM_WORLD);
    CHECK(position == 18 && large_position == 36 && !memcmp(packed + 2, &v.weight, 8) && !memcmp(packed, packed + 18, 18));
    memset(&v, 0, sizeof v);
    MPI_Unpack(packed, size, &position, MPI_BOTTOM, 1, record, MPI_COMM_WORLD);
    check_and_clear();
    large_position = 0;
    MPI_Unpack_c(packed, size, &large_position, MPI_BOTTOM, 1, record, MPI_COMM_WORLD);
    check_and_clear();
    CHECK(position == 36 && large_position == 18);
}

static void external(void) {
    static const unsigned char want[] = {0xff, 0xfe, 0x3f, 0xf8, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xfd};
    char packed[28];
    MPI_Aint size, position = 0;
    MPI_Count large_size, large_position = 14;
    MPI_Pack_external_size("external32", 2, record, &size);
    MPI_Pack_external_size_c("external32", 2, record, &large_size);
    CHECK(size == 28 && large_size == 28);
    fill();
    MPI_Pack_external("external32", MPI_BOTTOM, 1, record, packed, size, &position);
    MPI_Pack_external_c("external32", MPI_BOTTOM, 1, record, packed, size, &large_position);
    CHECK(position == 14 && large_position == 28 && !memcmp(packed, want, 14) && !memcmp(packed + 14, want, 14));
    memset(&v, 0, sizeof v);
    MPI_Unpack_external("external32", packed, size, &position, MPI_BOTTOM, 1, record);
    check_and_clear();
    large_position = 0;
    MPI_Unpack_external_c("external32", packed, size, &large_position, MPI_BOTTOM, 1, record);
    check_and_clear();
    CHECK(position == 28 && large_position == 14);
}

static void elements(void) {
    const MPI_Count huge = (MPI_Count)3 << 33;
    char packed[10] = {0};
    MPI_Status status;
    MPI_Count large;
    int count;
    fill();
    MPI_Sendrecv(packed, 10, MPI_PACKED, 0, 7, MPI_BOTTOM, 1, record, 0, 7, MPI_COMM_WORLD, &status);
    MPI_Get_elements(&status, record, &count);
    CHECK(count == 2 && v.code == 0 && v.weight == 0 && v.total == -3);
    MPI_Get_elements(&status, MPI_INT, &count);
    CHECK(count == MPI_UNDEFINED);

    MPI_Status_set_elements(&status, record, 4);
    MPI_Get_elements(&status, MPI_BYTE, &count);
    CHECK(count == 20 && status.MPI_SOURCE == 0 && status.MPI_TAG == 7);
    MPI_Status_set_elements_c(&status, record, huge + 1);
    MPI_Get_elements(&status, record, &count);
    MPI_Get_elements_c(&status, record, &large);
    CHECK(count == MPI_UNDEFINED && large == huge + 1);
    MPI_Status_set_elements_x(&status, MPI_DOUBLE_INT, huge);
    MPI_Get_elements_x(&status, MPI_BYTE, &large);
    CHECK(large == huge * 6);
}

int main(void) {
    MPI_Aint addresses[3];
    MPI_Init(NULL, NULL);
    MPI_Get_address(&v.code, &addresses[0]);
    MPI_Get_address(&v.weight, &addresses[1]);
    addresses[2] = MPI_Aint_add(addresses[1], sizeof v.weight);
    CHECK(MPI_Aint_diff(addresses[1], addresses[0]) == (char *)&v.weight - (char *)&v.code);
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, addresses, (MPI_Datatype[]){MPI_SHORT, MPI_DOUBLE, MPI_LONG}, &record);
    MPI_Type_commit(&record);
    native();
    external();
    elements();
    MPI_Type_free(&record);
    return finish();
}
