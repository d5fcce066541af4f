// The short cuts of MPI_Test and MPI_Testany; see host/quiet.h.
#include "../host/quiet.h"
#include "../host/receives.h"

static inline int still_quiet(int count, word requests, word flag, word status) {
    const struct mpigo_quiet *q = &mpigo_quiet;
    if (!__atomic_load_n(&q->holds, __ATOMIC_RELAXED) || count != q->request_count || status != q->status ||
        requests < LOWEST_BUFFER || flag < LOWEST_BUFFER || mpigo_receives.noted != mpigo_receives.posted)
        return 0;
    for (int i = 0; i < count; i++)
        if (q->requests[i] != mpigo_handle_at(requests, i)) return 0;
    for (int i = 0; i < q->word_count; i++)
        if (__atomic_load_n((uint64_t *)q->words[i].address, __ATOMIC_RELAXED) != q->words[i].value) return 0;
    *(int *)flag = 0;
    return 1;
}

static inline int short_Test(word request, word flag, word status) { return still_quiet(1, request, flag, status); }

static inline int short_Testany(word count, word requests, word index, word flag, word status) {
    enum { UNDEFINED = -32766 }; // in every ABI
    if (index < LOWEST_BUFFER || !still_quiet((int)count, requests, flag, status)) return 0;
    *(int *)index = UNDEFINED;
    return 1;
}
