// Serves the calls of a forked child.
#include "child.h"
#include "runtime.h"

#include <string.h>

static struct mpigo_child_answer *newest;

void mpigo_add_child_answer(struct mpigo_child_answer *answer) {
    answer->older = __atomic_load_n(&newest, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&newest, &answer->older, answer, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) continue;
}

word mpigo_serve_in_child(const char *procedure, struct mpigo_call *call) {
    // A child that exits runs its parent's exit handlers, and those often end MPI. The parent's goes on.
    if (!strcmp(procedure, "MPI_Finalize")) {
        mpigo_state.phase = MPIGO_FINALIZED;
        return 0;
    }
    const struct mpigo_child_answer *answer = newest;
    while (answer && strcmp(answer->procedure, procedure)) answer = answer->older;
    if (!answer)
        mpigo_die(1, "%s: called in a child forked after MPI started; a child may only ask for its parent's rank, size, host and version", procedure);
    for (size_t i = 0; i < sizeof answer->outputs / sizeof *answer->outputs && answer->outputs[i].size; i++) {
        if (!call->args[i]) mpigo_die(1, "%s: the pointer for a result is NULL", procedure);
        memcpy((void *)call->args[i], answer->outputs[i].bytes, answer->outputs[i].size);
    }
    return 0;
}
