/* ranks: 2 */
/* also with: MPIGO_PROVIDER=tcp MPIGO_MEMORY_ALLOC_KINDS=cuda:host,level_zero */
/* Packing, files and one-sided operations take device buffers; windows refuse them; and the queries tell the truth. */
#include "shapes.h"

#include <mpi-ext.h>

enum { ROOM = 4 << 20 };

static char *host, *other, *device, *second;
static int rank;

static void fill(size_t size, int seed) {
    upload(device, scramble(host, size, seed), size);
    upload(second, scramble(other, ROOM, seed + 1000), ROOM);
}

static void packing(int external, int packed_on_device, const struct shape *s) {
    for (int unpack = 0; unpack < 2; unpack++) {
        static char plain[ROOM];
        fill(s->span, unpack);
        char *items[] = {host + s->offset, device + s->offset}, *packed[] = {other, packed_on_device ? second : memcpy(plain, other, ROOM)};
        for (int i = 0; i < 2; i++) {
            int at = 3;
            MPI_Aint wide = 3;
            if (external && unpack) OK(MPI_Unpack_external("external32", packed[i], ROOM, &wide, items[i], s->count, s->type));
            else if (external) OK(MPI_Pack_external("external32", items[i], s->count, s->type, packed[i], ROOM, &wide));
            else if (unpack) OK(MPI_Unpack(packed[i], ROOM, &at, items[i], s->count, s->type, MPI_COMM_WORLD));
            else OK(MPI_Pack(items[i], s->count, s->type, packed[i], ROOM, &at, MPI_COMM_WORLD));
            CHECK((external ? wide : at) == 3 + s->size);
        }
        CHECK(equals(device, host, s->span) && equals(packed[1], other, ROOM));
    }
}

static void file_access(MPI_File file, int way, int writes, char *base, const struct shape *s) {
    MPI_Offset at = (MPI_Offset)rank * s->size;
    MPI_Request request = MPI_REQUEST_NULL;
    if (way == 0) OK((writes ? (typeof(&MPI_File_read_at))MPI_File_write_at : MPI_File_read_at)(file, at, base, s->count, s->type, MPI_STATUS_IGNORE));
    if (way == 1) OK((writes ? (typeof(&MPI_File_read_at))MPI_File_write_at_all : MPI_File_read_at_all)(file, at, base, s->count, s->type, MPI_STATUS_IGNORE));
    if (way == 2) OK((writes ? (typeof(&MPI_File_iread_at))MPI_File_iwrite_at : MPI_File_iread_at)(file, at, base, s->count, s->type, &request));
    if (way == 3) OK((writes ? (typeof(&MPI_File_iread_at))MPI_File_iwrite_at_all : MPI_File_iread_at_all)(file, at, base, s->count, s->type, &request));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static void files(MPI_File file, int way, const char *representation, const struct shape *s) {
    MPI_Datatype stripes;
    MPI_Type_vector(2, 1000, 1001, MPI_BYTE, &stripes), MPI_Type_commit(&stripes);
    OK(MPI_File_set_view(file, 0, MPI_BYTE, way % 2 ? stripes : MPI_BYTE, representation, MPI_INFO_NULL));
    fill(s->span, way + rank);
    file_access(file, way, 1, device + s->offset, s);
    file_access(file, way, 0, second + s->offset, s);
    /* The host's bytes go where the device's should have gone. */
    int at = 0;
    char *packed = malloc(s->size);
    OK(MPI_Pack(host + s->offset, s->count, s->type, packed, s->size, &at, MPI_COMM_WORLD)), at = 0;
    OK(MPI_Unpack(packed, s->size, &at, other + s->offset, s->count, s->type, MPI_COMM_WORLD));
    CHECK(equals(second, other, ROOM));
    free(packed), MPI_Type_free(&stripes), MPI_Barrier(MPI_COMM_WORLD);
}

static int negate_reading(void *buffer, MPI_Datatype type, int count, void *file, MPI_Offset position, void *state) {
    for (int i = 0; i < count; i++) ((unsigned char *)buffer)[position + i] = ~((unsigned char *)file)[i];
    return (void)type, (void)state, MPI_SUCCESS;
}

static int negate_writing(void *buffer, MPI_Datatype type, int count, void *file, MPI_Offset position, void *state) {
    for (int i = 0; i < count; i++) ((unsigned char *)file)[i] = ~((unsigned char *)buffer)[position + i];
    return (void)type, (void)state, MPI_SUCCESS;
}

static int one_byte(MPI_Datatype type, MPI_Aint *extent, void *state) { return (void)type, (void)state, *extent = 1, MPI_SUCCESS; }

/* Does each kind of operation in turn, the first of which overwrites all that the others touch. */
static void operate(MPI_Win win, int fences, unsigned *origin, unsigned *result, int n, MPI_Datatype t) {
    int peer = 1 - rank, whole;
    MPI_Type_size(t, &whole), whole = whole / 4 * n;
#define STEP(call) (OK(call), OK(fences ? MPI_Win_fence(0, win) : MPI_Win_flush(peer, win)))
    OK(fences ? MPI_Win_fence(0, win) : MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, win));
    STEP(MPI_Put(origin, n, t, peer, 0, whole, MPI_UNSIGNED, win));
    STEP(MPI_Accumulate(origin + 1, n, t, peer, 0, whole, MPI_UNSIGNED, MPI_SUM, win));
    STEP(MPI_Get_accumulate(origin + 2, n, t, result + 4, n, t, peer, 0, whole, MPI_UNSIGNED, MPI_BXOR, win));
    STEP(MPI_Fetch_and_op(origin + 3, result, MPI_UNSIGNED, peer, 0, MPI_REPLACE, win));
    STEP(MPI_Compare_and_swap(origin, origin + 3, result + 1, MPI_UNSIGNED, peer, 0, win));
    STEP(MPI_Get(result + ROOM / 8, n, t, peer, 0, whole, MPI_UNSIGNED, win));
    OK(fences ? MPI_Win_fence(MPI_MODE_NOSUCCEED, win) : MPI_Win_unlock(peer, win));
    MPI_Barrier(MPI_COMM_WORLD);
}

static void windows(void) {
    MPI_Datatype gapped;
    MPI_Win win;
    void *base;
    MPI_Type_vector(2, 1, 2, MPI_UNSIGNED, &gapped), MPI_Type_commit(&gapped);
    for (int flavor = 0; flavor < 3; flavor++) {
        if (flavor == 0) OK(MPI_Win_allocate(ROOM, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
        else OK(MPI_Win_create(allocate(flavor == 1 ? HOST : MANAGED, ROOM), ROOM, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
        for (int variant = 0; variant < 8; variant++) {
            fill(ROOM, variant + rank);
            operate(win, variant & 1, (unsigned *)device, (unsigned *)second, variant & 2 ? 50000 : 1, variant & 4 ? gapped : MPI_UNSIGNED);
            operate(win, variant & 1, (unsigned *)host, (unsigned *)other, variant & 2 ? 50000 : 1, variant & 4 ? gapped : MPI_UNSIGNED);
            CHECK(equals(second, other, ROOM));
        }
        OK(MPI_Win_free(&win));
    }
    int code = MPI_Win_create(rank ? host : device, 64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    CHECK(says(code, MPI_ERR_UNSUPPORTED_OPERATION, rank ? "rank 0" : "GPU device memory"));
    OK(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK(says(MPI_Win_attach(win, device, 64), MPI_ERR_UNSUPPORTED_OPERATION, "GPU device memory"));
    OK(MPI_Win_free(&win));
}

static int has(MPI_Info info, const char *key, const char *expected) {
    char value[100];
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found), MPI_Info_free(&info);
    return expected ? found && strcmp(value, expected) == 0 : !found;
}

static void queries(void) {
    MPI_Info info, used;
    MPI_Session session;
    MPI_Comm comm;
    int cuda, hip;
    OK(MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &cuda)), OK(MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &hip));
    CHECK(MPIX_CUDA_AWARE_SUPPORT && MPIX_Query_cuda_support() && cuda && !hip && !MPIX_Query_rocm_support());
    const char *asked = getenv("MPIGO_MEMORY_ALLOC_KINDS");
    CHECK(!MPI_Info_dup(MPI_INFO_ENV, &used) && has(used, "mpi_memory_alloc_kinds", asked));
    CHECK(!MPI_Comm_get_info(MPI_COMM_WORLD, &used) && has(used, "mpi_memory_alloc_kinds", asked ? "cuda:host,mpi,system,cuda" : "mpi,system,cuda"));
    MPI_Info_create(&info), MPI_Info_set(info, "mpi_memory_alloc_kinds", "rocm:device,cuda:device,cuda:odd,cuda:managed");
    OK(MPI_Session_init(info, MPI_ERRORS_RETURN, &session));
    CHECK(!MPI_Session_get_info(session, &used) && has(used, "mpi_memory_alloc_kinds", "cuda:device,cuda:managed,mpi,system,cuda"));
    OK(MPI_Session_finalize(&session));
    for (int known = 0; known < 2; known++) {
        const char *kinds = known ? "system,cuda:device" : "cuda:device,rocm";
        MPI_Info_set(info, "mpi_assert_memory_alloc_kinds", kinds);
        OK(MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm));
        CHECK(!MPI_Comm_get_info(comm, &used) && has(used, "mpi_assert_memory_alloc_kinds", known ? kinds : NULL));
    }
}

int main(void) {
    MPI_File file;
    driver_symbol("cuInit"); /* loaded as if linked, and not yet initialised */
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int root = 0;
    OK(MPI_Bcast(&root, 1, MPI_INT, 0, MPI_COMM_WORLD));
    rank = world_rank(), host = malloc(ROOM), other = malloc(ROOM), device = allocate(DEVICE, ROOM), second = allocate(DEVICE, ROOM);
    OK(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file));
    for (int round = 0; round < 24; round++) {
        struct shape s = draw_shape(1 + draw(round % 3 ? 1200000 : 3000));
        packing(round & 1, round & 2, &s);
        files(file, round % 4, round & 4 ? "external32" : "native", &s);
    }
    OK(MPI_Register_datarep("negated", negate_reading, negate_writing, one_byte, NULL));
    files(file, 0, "negated", &(struct shape){"bytes", MPI_BYTE, 700000, 700000, 0, 700000});
    OK(MPI_File_close(&file));
    windows();
    queries();

    /* A buffer that runs past its allocation is an error, after which all goes on. */
    char *last = allocate(STREAM_ORDERED, 4096), *wide = malloc(64 << 20);
    int at = 0, class;
    MPI_Error_class(MPI_Pack(last, 64 << 20, MPI_BYTE, wide, 64 << 20, &at, MPI_COMM_WORLD), &class);
    CHECK(class == MPI_ERR_BUFFER);
    packing(0, 0, &(struct shape){"bytes", MPI_BYTE, 1000, 1000, 0, 1000});
    return finish();
}
