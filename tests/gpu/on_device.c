/* Linked into a program that was written for host memory, this moves every buffer of its messages and collectives to
 * the device: the library sees only device addresses, and what it changes there is copied back when the program may look. */
#include "driver.h"

enum { READ, WRITTEN };
enum { CLASSES = 24 }; /* smaller allocations are kept for reuse, by powers of two */

struct mirror {
    const char *base;
    char *host, *device, *before; /* before has the bytes as they were last seen, if the call may write */
    size_t size;
    struct block { char *start; int class; struct block *next; } *block;
};

struct call {
    int count, persistent;
    struct mirror mirrors[2];
    MPI_Request request;
    struct call *next;
};

struct span { MPI_Aint low, high; };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *spare[CLASSES];
static struct call *pending, *abandoned;

static struct block *take_block(size_t size) {
    int class = 64 - __builtin_clzl(size);
    pthread_mutex_lock(&lock);
    struct block *b = class < CLASSES ? spare[class] : NULL;
    if (b) spare[class] = b->next;
    pthread_mutex_unlock(&lock);
    if (!b) *(b = malloc(sizeof *b)) = (struct block){allocate(DEVICE, class < CLASSES ? 1ul << class : size), class, NULL};
    return b;
}

static void return_block(struct block *b) {
    if (b->class >= CLASSES) {
        free_device(b->start);
        free(b);
        return;
    }
    pthread_mutex_lock(&lock);
    b->next = spare[b->class];
    spare[b->class] = b;
    pthread_mutex_unlock(&lock);
}

static void refresh(struct mirror *m) {
    upload(m->device, m->host, m->size);
    if (m->before) memcpy(m->before, m->host, m->size);
}

/* Only changed bytes go back, since the gaps of one buffer may be the data of another. */
static void publish(struct mirror *m) {
    if (!m->before) return;
    char *now = malloc(m->size);
    download(now, m->device, m->size);
    for (size_t i = 0; i < m->size; i++) {
        if (i % 4096 == 0 && m->size - i > 4096 && memcmp(now + i, m->before + i, 4096) == 0) i += 4095;
        else if (now[i] != m->before[i]) m->host[i] = m->before[i] = now[i];
    }
    free(now);
}

static void *mirror(struct call *c, const void *base, struct span s, int use) {
    if (!base || base == MPI_IN_PLACE || s.low >= s.high) return (void *)base;
    struct mirror *m = &c->mirrors[c->count], *first = c->mirrors;
    char *host = (char *)base + s.low;
    if (c->count && first->base == base && first->host == host && first->size == (size_t)(s.high - s.low)) {
        return first->device - s.low; /* the same buffer twice stays an error */
    }
    *m = (struct mirror){base, host, NULL, use == WRITTEN ? malloc(s.high - s.low) : NULL, s.high - s.low, take_block(s.high - s.low + 16)};
    m->device = m->block->start + W(host) % 16;
    c->count++;
    refresh(m);
    return m->device - s.low;
}

static void each(struct call *c, void (*step)(struct mirror *)) {
    for (int i = 0; i < c->count; i++) step(&c->mirrors[i]);
}

static void discard(struct mirror *m) {
    return_block(m->block);
    free(m->before);
}

/* Ends a blocking call. By now the program may know that a request which it has freed is complete. */
static int end(struct call *c, int code) {
    each(c, publish);
    each(c, discard);
    for (struct call *freed = abandoned; freed; freed = freed->next) each(freed, publish);
    return code;
}

static int keep(struct call *c, int persistent, MPI_Request *request, int code) {
    if (code) return end(c, code);
    pthread_mutex_lock(&lock);
    c->request = *request, c->persistent = persistent, c->next = pending;
    pending = memcpy(malloc(sizeof *c), c, sizeof *c);
    pthread_mutex_unlock(&lock);
    return code;
}

static struct call *find(MPI_Request request, int take) {
    pthread_mutex_lock(&lock);
    struct call **link = &pending;
    while (*link && (*link)->request != request) link = &(*link)->next;
    struct call *c = *link;
    if (c && take) *link = c->next;
    pthread_mutex_unlock(&lock);
    return c;
}

static void each_of(int count, const MPI_Request *requests, void (*step)(struct mirror *)) {
    for (int i = 0; requests && i < count; i++) {
        struct call *c = find(requests[i], 0);
        if (c) each(c, step);
    }
}

static MPI_Request *remember(int count, const MPI_Request *requests) {
    return requests && count > 0 ? memcpy(malloc(count * sizeof *requests), requests, count * sizeof *requests) : NULL;
}

static void settle(int count, MPI_Request *before, const MPI_Request *after) {
    for (int i = 0; before && i < count; i++) {
        int ended = after[i] == MPI_REQUEST_NULL;
        struct call *c = find(before[i], ended);
        if (c && ended) end(c, 0), free(c);
        else if (c && c->persistent) each(c, publish);
    }
    free(before);
}

#define LIST(...) __VA_ARGS__
#define COMPLETION(name, count, parameters, arguments) int MPI_##name parameters { \
    MPI_Request *before = remember(count, r); \
    int code = PMPI_##name arguments; \
    return settle(count, before, r), code; \
}
#define INQUIRY(name, count, requests, parameters, arguments) int MPI_##name parameters { \
    int code = PMPI_##name arguments; \
    return each_of(count, requests, publish), code; \
}
#define START(name, count, requests, parameters, arguments) int MPI_##name parameters { \
    return each_of(count, requests, refresh), PMPI_##name arguments; \
}

COMPLETION(Wait, 1, (MPI_Request *r, MPI_Status *s), (r, s))
COMPLETION(Test, 1, (MPI_Request *r, int *flag, MPI_Status *s), (r, flag, s))
COMPLETION(Waitall, n, (int n, MPI_Request *r, MPI_Status *s), (n, r, s))
COMPLETION(Testall, n, (int n, MPI_Request *r, int *flag, MPI_Status *s), (n, r, flag, s))
COMPLETION(Waitany, n, (int n, MPI_Request *r, int *i, MPI_Status *s), (n, r, i, s))
COMPLETION(Testany, n, (int n, MPI_Request *r, int *i, int *flag, MPI_Status *s), (n, r, i, flag, s))
COMPLETION(Waitsome, n, (int n, MPI_Request *r, int *some, int *i, MPI_Status *s), (n, r, some, i, s))
COMPLETION(Testsome, n, (int n, MPI_Request *r, int *some, int *i, MPI_Status *s), (n, r, some, i, s))
INQUIRY(Request_get_status, 1, &r, (MPI_Request r, int *flag, MPI_Status *s), (r, flag, s))
INQUIRY(Request_get_status_all, n, r, (int n, const MPI_Request *r, int *flag, MPI_Status *s), (n, r, flag, s))
INQUIRY(Request_get_status_any, n, r, (int n, const MPI_Request *r, int *i, int *flag, MPI_Status *s), (n, r, i, flag, s))
INQUIRY(Request_get_status_some, n, r, (int n, const MPI_Request *r, int *some, int *i, MPI_Status *s), (n, r, some, i, s))
INQUIRY(Parrived, 1, &r, (MPI_Request r, int partition, int *flag), (r, partition, flag))
START(Start, 1, r, (MPI_Request *r), (r))
START(Startall, n, r, (int n, MPI_Request *r), (n, r))
START(Pready, 1, &r, (int partition, MPI_Request r), (partition, r))
START(Pready_range, 1, &r, (int low, int high, MPI_Request r), (low, high, r))
START(Pready_list, 1, &r, (int n, const int *partitions, MPI_Request r), (n, partitions, r))

int MPI_Request_free(MPI_Request *request) {
    MPI_Request before = request ? *request : MPI_REQUEST_NULL;
    int code = PMPI_Request_free(request);
    struct call *c = code ? NULL : find(before, 1);
    if (c && !c->persistent && c->count && c->mirrors[0].before) c->next = abandoned, abandoned = c;
    return code;
}

int MPI_Barrier(MPI_Comm comm) { return end(&(struct call){0}, PMPI_Barrier(comm)); }

/* Where the bytes of buffers lie. A bad argument gives an empty span, and so reaches the library as it is. */
static struct span widen(struct span s, MPI_Aint at, int in_bytes, MPI_Count count, MPI_Datatype type) {
    MPI_Aint lower, extent, first, length;
    if (count <= 0 || type == MPI_DATATYPE_NULL) return s;
    PMPI_Type_get_extent(type, &lower, &extent);
    PMPI_Type_get_true_extent(type, &first, &length);
    MPI_Aint reach = (count - 1) * extent, start = first + (in_bytes ? at : at * extent);
    struct span block = {start + (reach < 0 ? reach : 0), start + length + (reach > 0 ? reach : 0)};
    if (s.low >= s.high) return block;
    return (struct span){s.low < block.low ? s.low : block.low, s.high > block.high ? s.high : block.high};
}

static struct span items(MPI_Count count, MPI_Datatype type) { return widen((struct span){0, 0}, 0, 0, count, type); }

#define BLOCKS(n, counts, displs, in_bytes, type) ({ \
    struct span s = {0, 0}; \
    for (int i = 0, end = (n); counts && displs && i < end; i++) s = widen(s, displs[i], in_bytes, counts[i], type); \
    s; \
})
#define SUM(n, counts) ({ MPI_Count total = 0; for (int i = 0; counts && i < (n); i++) total += counts[i]; total; })

static int inter(MPI_Comm comm) { int is; return PMPI_Comm_test_inter(comm, &is), is; }
static int local(MPI_Comm comm) { int size; return PMPI_Comm_size(comm, &size), size; }
static int rank_in(MPI_Comm comm) { int rank; return PMPI_Comm_rank(comm, &rank), rank; }
static int peers(MPI_Comm comm) { int size; return inter(comm) ? PMPI_Comm_remote_size(comm, &size), size : local(comm); }
static int at_root(int root, MPI_Comm comm) { return inter(comm) ? root == MPI_ROOT : root == rank_in(comm); }

static int degree(MPI_Comm comm, int outgoing) {
    int topology, in = 0, out = 0, weighted;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) return PMPI_Cartdim_get(comm, &in), 2 * in;
    if (topology == MPI_GRAPH) return PMPI_Graph_neighbors_count(comm, rank_in(comm), &in), in;
    if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
    return outgoing ? out : in;
}

/* A procedure's send buffer is called s and its receive buffer b. N is the type of a count, and D that of a displacement. */
#define SEND(span) s = s == MPI_IN_PLACE ? s : mirror(&c, s, span, READ);
#define RECEIVE(span) b = b == MPI_IN_PLACE ? b : mirror(&c, b, span, WRITTEN);
#define WRAP(name, N, D, shape, more, more_arguments, ending, moves) \
    __attribute__((weak)) int MPI_##name(shape(N, D) LIST more) { \
        struct call c = {0}; \
        moves \
        int code = PMPI_##name(shape##_ARGUMENTS LIST more_arguments); \
        return ending; \
    }
#define WIDTHS(name, ...) WRAP(name, int, int, __VA_ARGS__) WRAP(name##_c, MPI_Count, MPI_Aint, __VA_ARGS__)
#define BLOCKING(name, shape, moves) WIDTHS(name, shape, (), (), end(&c, code), moves)
#define WITH_STATUS(name, shape, moves) WIDTHS(name, shape, (, MPI_Status *status), (, status), end(&c, code), moves)
#define STARTING(name, shape, persistent, moves) WIDTHS(name, shape, (, MPI_Request *r), (, r), keep(&c, persistent, r, code), moves)
#define WITH_INFO(name, shape, moves) WIDTHS(name, shape, (, MPI_Info info, MPI_Request *r), (, info, r), keep(&c, 1, r, code), moves)
#define COLLECTIVE(name, started, shape, moves) BLOCKING(name, shape, moves) STARTING(started, shape, 0, moves) WITH_INFO(name##_init, shape, moves)
#define SENDS(name, started) BLOCKING(name, OUT, SEND(items(n, t))) STARTING(started, OUT, 0, SEND(items(n, t))) STARTING(name##_init, OUT, 1, SEND(items(n, t)))
#define RECEIVES(name, started, shape, moves) WITH_STATUS(name, shape, moves) STARTING(started, shape, 0, moves)

#define OUT(N, D) const void *s, N n, MPI_Datatype t, int peer, int tag, MPI_Comm comm
#define OUT_ARGUMENTS s, n, t, peer, tag, comm
#define IN(N, D) void *b, N n, MPI_Datatype t, int peer, int tag, MPI_Comm comm
#define IN_ARGUMENTS b, n, t, peer, tag, comm
#define MATCHED(N, D) void *b, N n, MPI_Datatype t, MPI_Message *message
#define MATCHED_ARGUMENTS b, n, t, message
#define EXCHANGE(N, D) const void *s, N sn, MPI_Datatype st, int to, int out, void *b, N n, MPI_Datatype t, int from, int in, MPI_Comm comm
#define EXCHANGE_ARGUMENTS s, sn, st, to, out, b, n, t, from, in, comm
#define REPLACE(N, D) void *b, N n, MPI_Datatype t, int to, int out, int from, int in, MPI_Comm comm
#define REPLACE_ARGUMENTS b, n, t, to, out, from, in, comm
#define PARTS_OUT(N, D) const void *s, int parts, N n, MPI_Datatype t, int peer, int tag, MPI_Comm comm
#define PARTS_OUT_ARGUMENTS s, parts, n, t, peer, tag, comm
#define PARTS_IN(N, D) void *b, int parts, N n, MPI_Datatype t, int peer, int tag, MPI_Comm comm
#define PARTS_IN_ARGUMENTS b, parts, n, t, peer, tag, comm
#define BCAST(N, D) void *b, N n, MPI_Datatype t, int root, MPI_Comm comm
#define BCAST_ARGUMENTS b, n, t, root, comm
#define ROOTED(N, D) const void *s, N sn, MPI_Datatype st, void *b, N n, MPI_Datatype t, int root, MPI_Comm comm
#define ROOTED_ARGUMENTS s, sn, st, b, n, t, root, comm
#define GATHERV(N, D) const void *s, N sn, MPI_Datatype st, void *b, const N *n, const D *d, MPI_Datatype t, int root, MPI_Comm comm
#define GATHERV_ARGUMENTS s, sn, st, b, n, d, t, root, comm
#define SCATTERV(N, D) const void *s, const N *sn, const D *sd, MPI_Datatype st, void *b, N n, MPI_Datatype t, int root, MPI_Comm comm
#define SCATTERV_ARGUMENTS s, sn, sd, st, b, n, t, root, comm
#define ALL(N, D) const void *s, N sn, MPI_Datatype st, void *b, N n, MPI_Datatype t, MPI_Comm comm
#define ALL_ARGUMENTS s, sn, st, b, n, t, comm
#define ALLGATHERV(N, D) const void *s, N sn, MPI_Datatype st, void *b, const N *n, const D *d, MPI_Datatype t, MPI_Comm comm
#define ALLGATHERV_ARGUMENTS s, sn, st, b, n, d, t, comm
#define ALLV(N, D) const void *s, const N *sn, const D *sd, MPI_Datatype st, void *b, const N *n, const D *d, MPI_Datatype t, MPI_Comm comm
#define ALLV_ARGUMENTS s, sn, sd, st, b, n, d, t, comm
#define ALLW(N, D) const void *s, const N *sn, const D *sd, const MPI_Datatype *st, void *b, const N *n, const D *d, const MPI_Datatype *t, MPI_Comm comm
#define ALLW_ARGUMENTS s, sn, sd, st, b, n, d, t, comm
#define REDUCE(N, D) const void *s, void *b, N n, MPI_Datatype t, MPI_Op op, int root, MPI_Comm comm
#define REDUCE_ARGUMENTS s, b, n, t, op, root, comm
#define FOLD(N, D) const void *s, void *b, N n, MPI_Datatype t, MPI_Op op, MPI_Comm comm
#define FOLD_ARGUMENTS s, b, n, t, op, comm
#define SHARES(N, D) const void *s, void *b, const N *n, MPI_Datatype t, MPI_Op op, MPI_Comm comm
#define SHARES_ARGUMENTS s, b, n, t, op, comm
#define LOCAL(N, D) const void *s, void *b, N n, MPI_Datatype t, MPI_Op op
#define LOCAL_ARGUMENTS s, b, n, t, op
#define NEIGHBORW(N, D) ALLW(N, MPI_Aint)
#define NEIGHBORW_ARGUMENTS ALLW_ARGUMENTS

SENDS(Send, Isend)
SENDS(Bsend, Ibsend)
SENDS(Rsend, Irsend)
SENDS(Ssend, Issend)
RECEIVES(Recv, Irecv, IN, RECEIVE(items(n, t)))
STARTING(Recv_init, IN, 1, RECEIVE(items(n, t)))
RECEIVES(Mrecv, Imrecv, MATCHED, RECEIVE(items(n, t)))
RECEIVES(Sendrecv, Isendrecv, EXCHANGE, RECEIVE(items(n, t)) SEND(items(sn, st)))
RECEIVES(Sendrecv_replace, Isendrecv_replace, REPLACE, RECEIVE(items(n, t)))
WITH_INFO(Psend_init, PARTS_OUT, SEND(items(parts * n, t)))
WITH_INFO(Precv_init, PARTS_IN, RECEIVE(items(parts * n, t)))

#define AT_ROOT(moves) if (at_root(root, comm)) { moves }
#define AS_MEMBER(moves) if (root >= 0) { moves }
COLLECTIVE(Bcast, Ibcast, BCAST, if (root != MPI_PROC_NULL) { RECEIVE(items(n, t)) })
COLLECTIVE(Gather, Igather, ROOTED, AT_ROOT(RECEIVE(items(n * peers(comm), t))) AS_MEMBER(SEND(items(sn, st))))
COLLECTIVE(Gatherv, Igatherv, GATHERV, AT_ROOT(RECEIVE(BLOCKS(peers(comm), n, d, 0, t))) AS_MEMBER(SEND(items(sn, st))))
COLLECTIVE(Scatter, Iscatter, ROOTED, AS_MEMBER(RECEIVE(items(n, t))) AT_ROOT(SEND(items(sn * peers(comm), st))))
COLLECTIVE(Scatterv, Iscatterv, SCATTERV, AS_MEMBER(RECEIVE(items(n, t))) AT_ROOT(SEND(BLOCKS(peers(comm), sn, sd, 0, st))))
COLLECTIVE(Allgather, Iallgather, ALL, RECEIVE(items(n * peers(comm), t)) SEND(items(sn, st)))
COLLECTIVE(Allgatherv, Iallgatherv, ALLGATHERV, RECEIVE(BLOCKS(peers(comm), n, d, 0, t)) SEND(items(sn, st)))
COLLECTIVE(Alltoall, Ialltoall, ALL, RECEIVE(items(n * peers(comm), t)) SEND(items(sn * peers(comm), st)))
COLLECTIVE(Alltoallv, Ialltoallv, ALLV, RECEIVE(BLOCKS(peers(comm), n, d, 0, t)) SEND(BLOCKS(peers(comm), sn, sd, 0, st)))
COLLECTIVE(Alltoallw, Ialltoallw, ALLW, RECEIVE(BLOCKS(peers(comm), n, d, 1, t[i])) SEND(BLOCKS(peers(comm), sn, sd, 1, st[i])))
COLLECTIVE(Reduce, Ireduce, REDUCE, AT_ROOT(RECEIVE(items(n, t))) AS_MEMBER(SEND(items(n, t))))
COLLECTIVE(Allreduce, Iallreduce, FOLD, RECEIVE(items(n, t)) SEND(items(n, t)))
COLLECTIVE(Scan, Iscan, FOLD, RECEIVE(items(n, t)) SEND(items(n, t)))
COLLECTIVE(Exscan, Iexscan, FOLD, RECEIVE(items(n, t)) SEND(items(n, t)))
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, FOLD,
           RECEIVE(items(s == MPI_IN_PLACE ? n * local(comm) : n, t)) SEND(items(n * local(comm), t)))
COLLECTIVE(Reduce_scatter, Ireduce_scatter, SHARES,
           RECEIVE(items(s == MPI_IN_PLACE ? SUM(local(comm), n) : n[rank_in(comm)], t)) SEND(items(SUM(local(comm), n), t)))
BLOCKING(Reduce_local, LOCAL, RECEIVE(items(n, t)) SEND(items(n, t)))

COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, ALL, RECEIVE(items(n * degree(comm, 0), t)) SEND(items(sn, st)))
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, ALLGATHERV, RECEIVE(BLOCKS(degree(comm, 0), n, d, 0, t)) SEND(items(sn, st)))
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, ALL, RECEIVE(items(n * degree(comm, 0), t)) SEND(items(sn * degree(comm, 1), st)))
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, ALLV,
           RECEIVE(BLOCKS(degree(comm, 0), n, d, 0, t)) SEND(BLOCKS(degree(comm, 1), sn, sd, 0, st)))
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, NEIGHBORW,
           RECEIVE(BLOCKS(degree(comm, 0), n, d, 1, t[i])) SEND(BLOCKS(degree(comm, 1), sn, sd, 1, st[i])))
