// The way from C into Go.
#include "resident/resident.h"
#include "runtime.h"

struct mpigo_state mpigo_state;

// Go's own way in, which cgo's exported functions reach through two more layers.
void crosscall2(word function, void *argument, int unused, size_t context);

// Error handlers throw and longjmp, which cannot pass through Go's frames.
static __attribute__((noinline)) word call_handler(struct mpigo_call *call) {
    int given = call->code; // which for MPI_ERR_IN_STATUS is not the result
    ((void (*)(word *, int *, ...))call->handler)(&call->object, &call->code, call->procedure->name, NULL);
    return call->result && call->code != given ? (word)call->code : call->result; // the handler may have changed it
}

static inline __attribute__((always_inline)) word serve(struct mpigo_call *call) {
    mpigo_current_call = call;
    *mpigo_latest_caller = call->caller;
    mpigo_thread_ready = 0; // a signal handler that calls MPI meanwhile must stay out of Go
    if (!mpigo_resident_serve(call)) crosscall2(mpigo_state.serve, call, 0, 0);
    mpigo_thread_ready = 1;
    return __builtin_expect(call->handler != 0, 0) ? call_handler(call) : call->result;
}

static __attribute__((noinline, cold)) word prepare_and_serve(struct mpigo_call *call) {
    if (mpigo_forked) return mpigo_serve_in_child(call->procedure->name, call);
    mpigo_prepare_thread(call->procedure->name, call);
    return serve(call);
}

word mpigo_cross(struct mpigo_call *call, struct mpigo_procedure *procedure, void *caller) {
    call->procedure = procedure;
    call->caller = caller;
    call->result = 0;
    call->handler = 0;
    call->repeated_faults = 0;
    return mpigo_thread_ready ? serve(call) : prepare_and_serve(call);
}

word mpigo_null_argument(const char *procedure) {
    struct mpigo_procedure unknown_to_go = {procedure, 0};
    struct mpigo_call call;
    return mpigo_cross(&call, &unknown_to_go, NULL);
}

// At each call by cgo from a fiber, the runtime asks where the thread's own stack lies, and for
// the first thread the C library would read /proc to answer.
void __real_x_cgo_getstackbound(word bounds[2]);
void __wrap_x_cgo_getstackbound(word bounds[2]) {
    static __thread word known[2] __attribute__((tls_model("initial-exec")));
    if (!known[1]) __real_x_cgo_getstackbound(known);
    bounds[0] = known[0];
    bounds[1] = known[1];
}
