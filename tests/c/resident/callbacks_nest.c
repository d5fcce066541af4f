/* ranks: 1 */
/* A callback runs on its caller's stack, with all the room that has, and may call MPI, collect and be called back again. */
#include "resident.h"

enum { STACK = 64 << 20, USED = 40 << 20, DEEPEST = 3 };
static MPI_Op op;
static int depth, deepest;
static __thread char *callers_frame;

static __attribute__((noinline)) void use_stack(void) {
    volatile char room[USED];
    for (long i = USED - 1; i >= 0; i -= 4096) room[i] = 1;
    CHECK(room[USED - 1]);
}

static int sum(int a, int b) {
    OK(MPI_Reduce_local(&a, &b, 1, MPI_INT, op));
    return b;
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    char *frame = __builtin_frame_address(0);
    CHECK(frame < callers_frame && callers_frame - frame < 1 << 16 && *count == 1 && *type == MPI_INT);
    if (++depth < DEEPEST) {
        CHECK(sum(2, 3) == 5);
    } else if (deepest++ % 500 == 0) {
        use_stack();
        make_garbage(30000);
        usleep(20000);
    }
    depth--;
    *(int *)inout += *(int *)in;
}

static void *work(void *unused) {
    callers_frame = __builtin_frame_address(0);
    for (int i = 0; i < 1500; i++) CHECK(sum(i, 7) == i + 7 && echo(i, 0) == i);
    return unused;
}

int main(void) {
    int level;
    pthread_t thread;
    pthread_attr_t roomy;
    OK(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level));
    OK(MPI_Op_create(add, 1, &op));
    pthread_attr_init(&roomy);
    pthread_attr_setstacksize(&roomy, STACK);
    CHECK(pthread_create(&thread, &roomy, work, NULL) == 0 && pthread_join(thread, NULL) == 0 && deepest == 1500);
    OK(MPI_Op_free(&op));
    return finish();
}
