// Contiguous copies of array sections, for the calls in which no datatype can stand for one.
#include "entries.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

word PMPI_Request_get_status(word, int *, word);

struct stage {
    int copies;
    struct copy {
        struct section section;
        char *bytes;
        int written;
    } copy[3];
    int request, active;
    struct stage *next;
    // For the running call that was given the request: where, and the next stage that it was given.
    const int *variable;
    struct stage *next_found;
};

struct stage *mpigo_stages; // those that wait for a request
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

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

void keep_stage(struct stage *stage, int request, int active) {
    stage->request = request;
    stage->active = active;
    pthread_mutex_lock(&lock);
    stage->next = mpigo_stages;
    __atomic_store_n(&mpigo_stages, stage, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
}

static void forget(struct stage *stage) {
    pthread_mutex_lock(&lock);
    struct stage **link = &mpigo_stages;
    while (*link != stage) link = &(*link)->next;
    __atomic_store_n(link, stage->next, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
}

struct stage *find_stages(word requests, int count) {
    struct stage *found = NULL;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < count; i++) {
        const int *variable = (const int *)requests + i;
        // Operations that finished at once may share a handle, so each variable takes one stage.
        struct stage *stage = mpigo_stages;
        while (stage && (stage->request != *variable || stage->variable)) stage = stage->next;
        if (!stage) continue;
        stage->variable = variable;
        stage->next_found = found;
        found = stage;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void start_stages(struct stage *found) {
    for (; found; found = found->next_found) {
        if (!found->active) activate(found, 1);
        found->variable = NULL;
    }
}

void settle_stages(struct stage *found) {
    for (struct stage *next; found; found = next) {
        next = found->next_found;
        if (*found->variable != found->request) {
            forget(found);
            finish_stage(found);
            continue;
        }
        int complete = 0;
        if (found->active) PMPI_Request_get_status(c_handle(MPIGO_REQUEST, (word)found->variable), &complete, mpigo_dialect.status_ignore);
        if (complete) activate(found, 0);
        found->variable = NULL;
    }
}

// A freed request that is still active goes on using its copies, and nothing will tell when it has finished.
void abandon_stages(struct stage *found) {
    if (!found) return;
    forget(found);
    if (!found->active) finish_stage(found);
}
