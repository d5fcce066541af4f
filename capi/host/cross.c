// The way from C into Go.
#include "quiet.h"
#include "runtime.h"

struct mpigo_state mpigo_state;

// Go's own way in, which cgo's exported functions reach through two more layers.
void crosscall2(word function, void *argument, int unused, size_t context);

word mpigo_cross(struct mpigo_call *call, struct mpigo_procedure *procedure, void *caller) {
    if (__builtin_expect(!mpigo_thread_ready, 0)) mpigo_prepare_thread(procedure->name, call);
    call->procedure = procedure;
    call->caller = caller;
    call->result = 0;
    call->handler = 0;
    call->quiet = 0;
    hold_quiet(0);
    mpigo_current_call = call;
    *mpigo_latest_caller = caller;
    mpigo_thread_ready = 0; // a signal handler that calls MPI meanwhile must stay out of Go
    crosscall2(mpigo_state.serve, call, 0, 0);
    mpigo_thread_ready = 1;
    hold_quiet(call->quiet);
    // Error handlers throw and longjmp, which cannot pass through Go's frames.
    if (__builtin_expect(call->handler != 0, 0)) {
        ((void (*)(word *, int *, ...))call->handler)(&call->object, &call->code, procedure->name, NULL);
        if (call->result != 0) call->result = call->code; // the handler may have changed it
    }
    return call->result;
}

word mpigo_null_argument(const char *procedure) {
    struct mpigo_procedure unknown_to_go = {procedure, 0};
    struct mpigo_call call;
    return mpigo_cross(&call, &unknown_to_go, NULL);
}
