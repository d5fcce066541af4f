#include "fortran.h"
#include "runtime.h"

struct mpigo_dialect mpigo_dialect;
int mpigo_fortran_spoken;

void mpigo_learn_dialect(void) {
    struct mpigo_call none = {.result = 0};
    if (!__atomic_load_n(&mpigo_dialect.status_size, __ATOMIC_ACQUIRE)) mpigo_prepare_thread("the first call", &none);
}

int mpigo_refuse(const char *procedure, const char *text) {
    struct mpigo_procedure refusal = {procedure, (uint32_t)mpigo_dialect.refusal};
    struct mpigo_call call = {.args = {(word)text}};
    return (int)mpigo_cross(&call, &refusal, NULL);
}

void mpigo_follow_request(word request, void (*follower)(void *, enum mpigo_moment), void *state) {
    static struct mpigo_procedure following = {"following a request", 0};
    struct mpigo_call call = {.args = {request, (word)follower, (word)state}};
    mpigo_cross(&call, &following, NULL);
}

static __thread struct {
    enum mpigo_language language;
    word argument;
} spoken __attribute__((tls_model("initial-exec")));

void mpigo_speak(enum mpigo_language language, word argument) {
    __atomic_store_n(&mpigo_fortran_spoken, 1, __ATOMIC_RELAXED);
    spoken.language = language;
    spoken.argument = argument;
}

enum mpigo_language mpigo_language_of(word argument) {
    if (spoken.argument != argument) return MPIGO_C;
    enum mpigo_language language = spoken.language;
    spoken.language = MPIGO_C; // a callback that the call runs may be C
    return language;
}
