/* ranks: 2 */
/* also with: MPIGO_PROVIDER=tcp */
/* also with: MPIGO_CUDA_PEER_COPY=0 MPIGO_CUDA_PINNED_LIMIT=0 */
/* also with: STANDIN_NO_PEER_ACCESS=1 */
/* Seeded random messages between all kinds of memory, with derived types, give the bytes that they give between
 * host buffers: so the gaps, and what a short or truncated message does not reach, stay as they were. */
#include "shapes.h"

enum { ROOM = 24 << 20, ROUNDS = 3 * KINDS * KINDS };

static char *memory[KINDS], *ours, *theirs;

static void exchange(int way, int peer, const struct shape *out, char *from, const struct shape *in, char *to, int expected) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request send;
    if (way == 0) OK(MPI_Isend(from + out->offset, out->count, out->type, peer, 0, world, &send));
    if (way == 1) OK(MPI_Issend(from + out->offset, out->count, out->type, peer, 0, world, &send));
    if (way == 2) OK(MPI_Ibsend(from + out->offset, out->count, out->type, peer, 0, world, &send));
    if (way == 2) OK(MPI_Probe(peer, 0, world, MPI_STATUS_IGNORE));
    FAILS(expected, MPI_Recv(to + in->offset, in->count, in->type, peer, 0, world, MPI_STATUS_IGNORE));
    OK(MPI_Wait(&send, MPI_STATUS_IGNORE));
}

static void try(int round, enum kind from, enum kind to, int peer) {
    static const int most[] = {100, 20000, 70000, 700000, 3000000};
    int bytes = round % 27 == 26 ? 9000000 : 1 + draw(most[draw(5)]);
    struct shape out = draw_shape(bytes), in = draw_shape(draw(8) ? out.size : out.size / 2 + 1);
    int way = draw(3), expected = out.size > in.size ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
    char *source = memory[from], *target = memory[to] + ROOM;
    CHECK(out.span <= ROOM && in.span <= ROOM);
    upload(source, scramble(ours, out.span, 4 * round + world_rank()), out.span);
    upload(target, scramble(theirs, in.span, 4 * round + 2), in.span);
    exchange(way, peer, &out, source, &in, target, expected);
    exchange(0, peer, &out, ours, &in, theirs, expected);
    if (!equals(target, theirs, in.span) || !equals(source, ours, out.span)) {
        fprintf(stderr, "round %d: %s of kind %d to %s of kind %d, %d bytes\n", round, out.name, from, in.name, to, out.size);
        CHECK(!"the bytes are those of the host's");
    }
    MPI_Type_free(&out.type), MPI_Type_free(&in.type);
}

/* One type of addresses joins two allocations on the device and a variable of the host. */
static void from_the_bottom(int peer) {
    enum { LONG = 100000 };
    for (int host_first = 0; host_first < 2; host_first++) {
        int number = world_rank(), lengths[] = {LONG, LONG, LONG};
        char *first = copy_on_device(scramble(ours, LONG, number), LONG), *second = copy_on_device(scramble(ours, LONG, 2 + number), LONG);
        MPI_Aint addresses[] = {(MPI_Aint)second, (MPI_Aint)first, (MPI_Aint)first};
        MPI_Datatype type;
        addresses[host_first ? 0 : 2] = (MPI_Aint)&number, lengths[host_first ? 0 : 2] = sizeof number;
        if (host_first) addresses[2] = (MPI_Aint)second;
        MPI_Type_create_hindexed(3, lengths, addresses, MPI_BYTE, &type), MPI_Type_commit(&type);
        if (world_rank() == 0) OK(MPI_Send(MPI_BOTTOM, 1, type, peer, 0, MPI_COMM_WORLD));
        else OK(MPI_Recv(MPI_BOTTOM, 1, type, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        CHECK(number == 0 && equals(first, scramble(ours, LONG, 0), LONG) && equals(second, scramble(ours, LONG, 2), LONG));
        MPI_Type_free(&type);
    }
}

/* There are more of them than pinned chunks and landings, and they are received in reverse. */
static void many_at_once(int peer, enum kind from, enum kind to) {
    enum { MANY = 40, EACH = 600000 };
    MPI_Request requests[2 * MANY];
    upload(memory[from], scramble(ours, MANY * EACH, from + world_rank()), MANY * EACH);
    for (int i = 0; i < MANY; i++) OK(MPI_Isend(memory[from] + i * EACH, EACH, MPI_BYTE, peer, i, MPI_COMM_WORLD, &requests[i]));
    for (int i = MANY - 1; i >= 0; i--) OK(MPI_Irecv(memory[to] + ROOM + i * EACH, EACH, MPI_BYTE, peer, i, MPI_COMM_WORLD, &requests[MANY + i]));
    OK(MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE));
    CHECK(equals(memory[to] + ROOM, scramble(ours, MANY * EACH, from + peer), MANY * EACH));
}

int main(void) {
    MPI_Init(NULL, NULL);
    int rank = world_rank(), peer = 1 - rank, got;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    OK(MPI_Sendrecv(&rank, 1, MPI_INT, peer, 0, &got, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)); /* with no driver yet */
    ours = malloc(ROOM), theirs = malloc(ROOM);
    for (int kind = 0; kind < KINDS; kind++) memory[kind] = allocate(kind, 2 * ROOM);
    for (int round = 0; round < ROUNDS; round++) try(round, round % KINDS, round / KINDS % KINDS, peer);
    for (int round = 0; round < 30; round++) try(round, 1 + draw(4), 1 + draw(4), round % 2 ? rank : peer);
    from_the_bottom(peer);
    many_at_once(peer, DEVICE, DEVICE), many_at_once(peer, MAPPED, STREAM_ORDERED), many_at_once(peer, HOST, DEVICE);
    const long *pinned = driver_symbol("standin_pinned_bytes");
    CHECK(!pinned || (0 < *pinned && *pinned <= 16 << 20));
    return finish();
}
