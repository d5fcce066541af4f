// What the generated entry points are made of. Every argument is a machine word: the address of a
// Fortran variable, or after those the length of a string.
#define _GNU_SOURCE
#include "../../host/fortran.h"

#define INTEGER(address) (*(int *)(address))
#define WIDE(address) (*(word *)(address))

// A procedure has its profiling name, strong, and its own, weak.
#define EXPORT(body, name) extern __typeof__(body) name __attribute__((alias(#body)))
#define EXPORT_WEAK(body, name) extern __typeof__(body) name __attribute__((weak, alias(#body)))
#define EXPORT_PAIR(body, name) EXPORT(body, p##name); EXPORT_WEAK(body, name)

// For mpif.h and the mpi module, in the ways that compilers spell a name; bare_names.h has one more.
#define SPELLINGS(body, lower, upper) \
    EXPORT_PAIR(body, mpi_##lower##_); EXPORT_PAIR(body, mpi_##lower##__); \
    EXPORT(body, PMPI_##upper); EXPORT_WEAK(body, MPI_##upper)
// Open MPI's mpi_f08 calls the same procedure by a name of its own.
#define LEGACY(body, lower, upper) SPELLINGS(body, lower, upper); EXPORT(body, ompi_##lower##_f)
// For mpi_f08. MPICH's has its own prefix for profiling.
#define MODERN(body, name) EXPORT_PAIR(body, mpi_##name##_); EXPORT(body, pmpir_##name##_)
// For an extension, in all three interfaces.
#define EXTENSION(body, lower, upper) \
    EXPORT_PAIR(body, mpix_##lower##_); EXPORT_PAIR(body, mpix_##lower##__); EXPORT_PAIR(body, mpix_##lower##_f08_); \
    EXPORT(body, PMPIX_##upper); EXPORT_WEAK(body, MPIX_##upper); EXPORT(body, ompix_##lower##_f)

#pragma GCC visibility push(hidden)

// sentinels.c

// Where a special constant lies: as mpif.h and the mpi module have it, and as mpi_f08 has it.
typedef word place[2];
extern struct sentinels {
    int found, intel_descriptors;
    place bottom, in_place, status, statuses, automatic, unweighted, weights_empty, errcodes, argv, argvs;
    place no_conversion, no_conversion_large;
} mpigo_sentinels;

void mpigo_find_sentinels(void);

static inline void know_sentinels(void) {
    if (__builtin_expect(!__atomic_load_n(&mpigo_sentinels.found, __ATOMIC_ACQUIRE), 0)) mpigo_find_sentinels();
}

// The first step of an entry point.
#define prepare() (mpigo_fortran_callers.entry = __builtin_return_address(0), know_sentinels())

static inline int is_at(const place where, word address) { return address == where[0] || address == where[1]; }

static inline word c_buffer(word address) {
    if (is_at(mpigo_sentinels.in_place, address)) return mpigo_dialect.in_place;
    return is_at(mpigo_sentinels.bottom, address) ? 0 : address;
}

static inline word c_status(word address) {
    return is_at(mpigo_sentinels.status, address) || is_at(mpigo_sentinels.statuses, address) ? mpigo_dialect.status_ignore : address;
}

word c_attached_buffer(word address), c_weights(word address), c_errcodes(word address);
void store_detached_buffer(word address, word buffer);

// convert.c

// Memory for the arguments of one call.
struct scratch {
    size_t used;
    void *blocks;
    word room[128];
};
static inline void open_scratch(struct scratch *s) { s->used = 0, s->blocks = NULL; }
void close_scratch(struct scratch *s);
void *allocate(size_t bytes);

// The rank and the index that MPI leaves undefined, in every ABI.
enum { UNDEFINED = -32766 };

static inline void store_error(word ierror, word code) {
    if (ierror) INTEGER(ierror) = (int)code;
}

static inline word c_handle(enum mpigo_handle_type type, word address) {
    word handle = (uint32_t)INTEGER(address);
    return handle < mpigo_dialect.indexed ? mpigo_dialect.handles[type][handle] : handle;
}

int fortran_handle(enum mpigo_handle_type type, word handle);
word c_handles(struct scratch *s, enum mpigo_handle_type type, word address, long count);
void store_handles(enum mpigo_handle_type type, word address, word handles, long count);
word c_addresses(struct scratch *s, word integers, long count);
int c_keyval(word address);
void count_from_one(word indices, int count);

enum blanks { KEEP_LEADING, STRIP_LEADING };
word c_string(struct scratch *s, word address, int length, enum blanks blanks);
word string_room(struct scratch *s, int length);
void store_string(word address, int length, word string);
word c_strings(struct scratch *s, word address, int length, int count);
word c_argv(struct scratch *s, word address, int length);
word c_argvs(struct scratch *s, word address, int length, int count);

// lengths.c: those of arrays, where no argument gives them.

enum direction { INCOMING, OUTGOING };
int count_peers(word comm), count_neighbours(word comm, enum direction direction), is_root(word comm, int root);

// callbacks.c

word c_operation(word function), c_errhandler(enum mpigo_handle_type type, word function);
word c_closure(word first, word second, word third, word extra_state);
word c_conversion(word function, enum direction direction);
int call_query_fn(word closure, word status), call_free_fn(word closure), call_cancel_fn(word closure, int complete);
int call_extent_fn(word datatype, word extent, word closure);

// sections.c

enum { MOST_ARGUMENTS = 14 };

// The standard's specific procedures are not BIND(C), so they get the compiler's own descriptor.
struct gnu_descriptor {
    char *base;
    long offset, element;
    int version;
    signed char rank, type;
    short attribute;
    long span;
    struct { long stride, lower, upper; } dimensions[];
};

// Tells a scalar or a vector without gaps, whose address is the first word of its descriptor, at a glance.
static inline int is_plain(word descriptor) {
    const struct gnu_descriptor *d = (void *)descriptor;
    return !mpigo_sentinels.intel_descriptors && (d->rank == 0 || (d->rank == 1 && d->dimensions[0].stride == 1 && d->span <= d->element));
}

// How a procedure uses a buffer, and so what becomes of an array section with gaps.
enum use {
    NO_BUFFER,
    AT_ONCE,     // it is copied, and copied back on return
    ON_REQUEST,  // it is copied, and copied back when the request completes
    ON_START,    // as ON_REQUEST, each time that the request is started
    IN_PIECES,   // it cannot be copied, and is refused
    BY_ADDRESS,  // only its first element matters
};

struct buffers {
    const char *procedure;
    void (*entry)(void);
    unsigned char ierror, large;
    struct buffer {
        // With typed, a count and a datatype follow, and a datatype of the section is preferred to what use says.
        unsigned char position, use, written, typed;
    } buffers[3];
};

// Calls an entry with the addresses that the descriptors among these arguments stand for.
void resolve_descriptors(const struct buffers *plan, word *arguments);

// The first step of an entry point that takes descriptors.
#define prepare_descriptors() (mpigo_fortran_callers.descriptors = __builtin_return_address(0), know_sentinels())

// staging.c

enum { MOST_DIMENSIONS = 16 };
struct section {
    char *base;
    long element; // bytes
    int rank;
    long extent[MOST_DIMENSIONS], stride[MOST_DIMENSIONS]; // strides in bytes
};

// A stage is contiguous copies of one call's sections.
struct stage;
word stage_section(struct stage **stage, const struct section *section, int written);
void finish_stage(struct stage *stage);
void keep_stage(struct stage *stage, word request, int active);

#pragma GCC visibility pop
