// The short cuts of MPI_Wait and MPI_Waitall; see host/sent.h.
#include "../host/sent.h"

static inline int short_Waitall(word count, word requests, word statuses) {
    const struct mpigo_sent *s = &mpigo_sent;
    if (!s->handle || (int)count <= 0 || requests < LOWEST_BUFFER || (statuses < LOWEST_BUFFER && statuses != s->status_ignore))
        return 0;
    for (int i = 0; i < (int)count; i++)
        if (mpigo_handle_at(requests, i) != s->handle) return 0;
    for (int i = 0; i < (int)count; i++) {
        mpigo_set_handle_at(requests, i, s->null);
        for (int f = 0; f < MPIGO_STATUS_FIELDS && statuses != s->status_ignore; f++)
            *(int32_t *)(statuses + i * s->status_size + s->status[f].offset) = s->status[f].value;
    }
    return 1;
}

static inline int short_Wait(word request, word status) { return short_Waitall(1, request, status); }
