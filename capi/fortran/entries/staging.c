// Contiguous copies of array sections, for the calls in which no datatype can stand for one.
#include "entries.h"

#include <stdlib.h>
#include <string.h>

struct stage {
    int copies;
    struct copy {
        struct section section;
        char *bytes;
        int written;
    } copy[3];
    int active;
};

// Returns the end of the bytes that it moved.
static char *move(const struct section *s, int d, char *from, char *bytes, enum direction direction) {
    int whole_column = d == 0 && s->stride[0] == s->element;
    if (d < 0 || whole_column) {
        size_t size = whole_column ? s->element * s->extent[0] : s->element;
        memcpy(direction == OUTGOING ? bytes : from, direction == OUTGOING ? from : bytes, size);
        return bytes + size;
    }
    for (long i = 0; i < s->extent[d]; i++) bytes = move(s, d - 1, from + i * s->stride[d], bytes, direction);
    return bytes;
}

static void transfer(struct copy *c, enum direction direction) {
    if (direction == OUTGOING || c->written) move(&c->section, c->section.rank - 1, c->section.base, c->bytes, direction);
}

static void activate(struct stage *stage, int active) {
    for (int i = 0; i < stage->copies; i++) transfer(&stage->copy[i], active ? OUTGOING : INCOMING);
    stage->active = active;
}

// A buffer for output is copied too, since the call may fill only part of it.
word stage_section(struct stage **stage, const struct section *section, int written) {
    if (!*stage) *(*stage = allocate(sizeof **stage)) = (struct stage){.active = 1};
    size_t size = section->element;
    for (int d = 0; d < section->rank; d++) size *= section->extent[d];
    struct copy *c = &(*stage)->copy[(*stage)->copies++];
    *c = (struct copy){*section, allocate(size), written};
    transfer(c, OUTGOING);
    return (word)c->bytes;
}

void finish_stage(struct stage *stage) {
    if (stage->active) activate(stage, 0);
    for (int i = 0; i < stage->copies; i++) free(stage->copy[i].bytes);
    free(stage);
}

static void follow(void *state, enum mpigo_moment moment) {
    struct stage *stage = state;
    if (moment == MPIGO_ENDED) finish_stage(stage);
    else if (moment == MPIGO_STARTING || stage->active) activate(stage, moment == MPIGO_STARTING);
}

void keep_stage(struct stage *stage, word request, int active) {
    stage->active = active;
    mpigo_follow_request(request, follow, stage);
}
