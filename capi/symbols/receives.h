// The short cut of MPI_Irecv; see host/receives.h.
#include "../host/receives.h"

static inline int short_Irecv(word buffer, word count, word datatype, word source, word tag, word comm, word request) {
    struct mpigo_receives *r = &mpigo_receives;
    word mask = mpigo_state.handle_mask;
    if (r->thread != (word)__builtin_thread_pointer() || !r->datatype || (datatype & mask) != r->datatype ||
        (comm & mask) != r->comm || (uint32_t)count > r->most_items || (uint32_t)source >= r->ranks || (int)tag < 0 ||
        (intptr_t)buffer < LOWEST_BUFFER || request < LOWEST_BUFFER || r->noted - r->posted >= MPIGO_NOTES - 1)
        return 0;
    struct mpigo_note *note = &r->notes[r->noted % MPIGO_NOTES];
    note->buffer = buffer, note->count = count, note->source = source, note->tag = tag;
    mpigo_set_handle_at(request, 0, note->request);
    __atomic_store_n(&r->noted, r->noted + 1, __ATOMIC_RELEASE);
    return 1;
}

static inline int short_Irecv_c(word buffer, word count, word datatype, word source, word tag, word comm, word request) {
    return count <= UINT32_MAX && short_Irecv(buffer, count, datatype, source, tag, comm, request);
}
