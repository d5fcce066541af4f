// The buffers of mpi_f08, which arrive as descriptors of array sections.
#include "entries.h"

#include <string.h>

word PMPI_Type_get_extent_c(word, long *, long *), PMPI_Type_get_true_extent_c(word, long *, long *);
word PMPI_Type_create_hvector_c(long, long, long, word, word *), PMPI_Type_create_struct_c(long, long *, long *, word, word *);
word PMPI_Type_commit(word *), PMPI_Type_free(word *);

// Unverified: no program from Intel's compiler has been run against this layout.
struct intel_descriptor {
    char *base;
    long element, offset, flags, rank, reserved;
    struct { long extent, stride, lower; } dimensions[];
};

static void describe(struct section *s, word descriptor) {
    const struct gnu_descriptor *gnu = (void *)descriptor;
    const struct intel_descriptor *intel = (void *)descriptor;
    int is_intel = mpigo_sentinels.intel_descriptors;
    s->base = gnu->base;
    s->element = is_intel ? intel->element : gnu->element;
    s->rank = is_intel ? intel->rank : gnu->rank;
    if (s->rank > MOST_DIMENSIONS) s->rank = MOST_DIMENSIONS;
    for (int d = 0; d < s->rank; d++) {
        s->extent[d] = is_intel ? intel->dimensions[d].extent : gnu->dimensions[d].upper - gnu->dimensions[d].lower + 1;
        s->stride[d] = is_intel ? intel->dimensions[d].stride : gnu->dimensions[d].stride * (gnu->span > s->element ? gnu->span : s->element);
    }
}

// An assumed-size array, whose last extent is unknown, has none either.
static int has_gaps(const struct section *s) {
    long size = s->element;
    int gaps = 0;
    for (int d = 0; d < s->rank; size *= s->extent[d++]) {
        if (s->extent[d] <= 0) return 0;
        gaps |= s->extent[d] > 1 && s->stride[d] != size;
    }
    return gaps && s->element > 0;
}

// Returns how many items of the type make one element, or 0 if items would straddle elements.
static long items_per_element(const struct section *s, word type) {
    long lower, extent = 0, first, span;
    if ((int)PMPI_Type_get_extent_c(type, &lower, &extent) || (int)PMPI_Type_get_true_extent_c(type, &first, &span)) return 0;
    return extent > 0 && first >= 0 && first + span <= extent && s->element % extent == 0 ? s->element / extent : 0;
}

// Makes the type of a section's first count items, or returns 0 if it has fewer. Written in the mixed radix
// of the extents, the count has a digit for each dimension: so many whole planes, then whole columns, and so on.
static word section_type(const struct section *s, word item, long per_element, long count) {
    long extent[MOST_DIMENSIONS + 2] = {per_element}, stride[MOST_DIMENSIONS + 2] = {s->element / per_element}, items[MOST_DIMENSIONS + 2] = {1};
    int levels = s->rank + 1;
    memcpy(extent + 1, s->extent, s->rank * sizeof *extent);
    memcpy(stride + 1, s->stride, s->rank * sizeof *stride);
    for (int d = 0; d < levels; d++) items[d + 1] = items[d] * extent[d];
    if (count > items[levels]) return 0;

    word whole[MOST_DIMENSIONS + 1] = {item}, parts[MOST_DIMENSIONS + 1] = {0}, type = 0;
    long ones[MOST_DIMENSIONS + 1], offsets[MOST_DIMENSIONS + 1], offset = 0;
    int narrow_parts[MOST_DIMENSIONS + 1], n = 0;
    for (int d = 1; d < levels; d++) PMPI_Type_create_hvector_c(extent[d - 1], 1, stride[d - 1], whole[d - 1], &whole[d]);
    for (int d = levels - 1; d >= 0; count %= items[d--]) {
        long digit = count / items[d];
        if (digit == 0) continue;
        PMPI_Type_create_hvector_c(digit, 1, stride[d], whole[d], &parts[n]);
        narrow_parts[n] = (int)parts[n];
        ones[n] = 1;
        offsets[n++] = offset;
        offset += digit * stride[d];
    }
    PMPI_Type_create_struct_c(n, ones, offsets, mpigo_dialect.abi == MPIGO_MPICH ? (word)narrow_parts : (word)parts, &type);
    PMPI_Type_commit(&type);
    for (int d = 1; d < levels; d++) PMPI_Type_free(&whole[d]);
    while (n > 0) PMPI_Type_free(&parts[--n]);
    return type;
}

// What a call has in place of its sections.
struct substitutes {
    struct stage *stage;
    word types[3];
    int handles[3];
};

// Returns what is wrong, if the section cannot be used.
static const char *substitute(const struct buffers *plan, int i, const struct section *s, word *arguments, struct substitutes *made) {
    static const long one = 1;
    const struct buffer *b = &plan->buffers[i];
    word *buffer = &arguments[b->position];
    if (b->typed) {
        long count = plan->large ? (long)WIDE(buffer[1]) : INTEGER(buffer[1]);
        if (count <= 0) return NULL;
        word item = c_handle(MPIGO_DATATYPE, buffer[2]);
        long per_element = items_per_element(s, item);
        if (per_element) {
            if (!(made->types[i] = section_type(s, item, per_element, count))) return "the count exceeds the array section";
            made->handles[i] = fortran_handle(MPIGO_DATATYPE, made->types[i]);
            buffer[1] = (word)&one;
            buffer[2] = (word)&made->handles[i];
            return NULL;
        }
    }
    if (b->use == IN_PIECES)
        return b->typed ? "the array section has gaps, and the datatype's items straddle its elements; pass a contiguous array"
                        : "the array section has gaps; pass a contiguous array";
    buffer[0] = stage_section(&made->stage, s, b->written);
    return NULL;
}

static void call(const struct buffers *plan, const word *a) {
    typedef void entry(word, word, word, word, word, word, word, word, word, word, word, word, word, word);
    ((entry *)plan->entry)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
}

static void call_with_substitutes(const struct buffers *plan, word *arguments, const char *wrong, struct substitutes *made) {
    word ierror = arguments[plan->ierror];
    int code = 0, use = plan->buffers[0].use;
    arguments[plan->ierror] = (word)&code;
    if (wrong) code = mpigo_refuse(plan->procedure, wrong);
    else call(plan, arguments);
    for (int i = 0; i < 3; i++)
        if (made->types[i]) PMPI_Type_free(&made->types[i]);
    if (made->stage && use != AT_ONCE && code == 0) keep_stage(made->stage, c_handle(MPIGO_REQUEST, arguments[plan->ierror - 1]), use == ON_REQUEST);
    else if (made->stage) finish_stage(made->stage);
    store_error(ierror, code);
}

void resolve_descriptors(const struct buffers *plan, word *arguments) {
    struct substitutes made = {0};
    const char *wrong = NULL;
    int any = 0;
    prepare();
    for (int i = 0; i < 3 && plan->buffers[i].use != NO_BUFFER; i++) {
        struct section s;
        word *buffer = &arguments[plan->buffers[i].position];
        describe(&s, *buffer);
        *buffer = (word)s.base;
        if (plan->buffers[i].use == BY_ADDRESS || wrong || !has_gaps(&s)) continue;
        any = 1;
        wrong = substitute(plan, i, &s, arguments, &made);
    }
    if (any) call_with_substitutes(plan, arguments, wrong, &made);
    else call(plan, arguments);
}

static void size_of(const struct gnu_descriptor *x, int *size, word ierror) {
    *size = (int)x->element;
    store_error(ierror, 0);
}
EXPORT_PAIR(size_of, mpi_sizeof_fts_);
