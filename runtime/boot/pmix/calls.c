// Calls into libpmix, which is opened when a launcher needs it.
#define _GNU_SOURCE
#include "calls.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { TYPE_BOOL = 1, TYPE_STRING = 3, TYPE_INT = 6, TYPE_UINT32 = 14, TYPE_RANK = 40, SCOPE_GLOBAL = 3, NOT_FOUND = -46 };

typedef struct {
    uint16_t type;
    union {
        bool flag;
        char *string;
        uint32_t number;
        void *widest[3];
    } data;
} value;

typedef struct {
    char key[512];
    uint32_t directives;
    value value;
} info;

static struct {
    int (*Init)(mpigo_pmix_process *, info *, size_t);
    int (*Put)(uint8_t, const char *, value *);
    int (*Commit)(void);
    int (*Fence)(const mpigo_pmix_process *, size_t, const info *, size_t);
    int (*Get)(const mpigo_pmix_process *, const char *, const info *, size_t, value **);
    int (*Abort)(int, const char *, mpigo_pmix_process *, size_t);
    int (*Finalize)(const info *, size_t);
    const char *(*Error_string)(int);
} pmix;

#define FIND(name) (*(void **)&pmix.name = dlsym(handle, "PMIx_" #name))

const char *mpigo_pmix_load(const char *library) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_GLOBAL); // its plug-ins need its symbols
    if (handle && FIND(Init) && FIND(Put) && FIND(Commit) && FIND(Fence) && FIND(Get) && FIND(Abort) && FIND(Finalize) &&
        FIND(Error_string))
        return NULL;
    return dlerror();
}

int mpigo_pmix_init(mpigo_pmix_process *self) {
    // The thread that this starts must take none of the program's signals.
    sigset_t all, programs;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);
    int status = pmix.Init(self, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
    return status;
}

int mpigo_pmix_put(const char *key, const char *text) {
    value v = {.type = TYPE_STRING, .data.string = (char *)text};
    return pmix.Put(SCOPE_GLOBAL, key, &v);
}

int mpigo_pmix_fence(void) {
    info collect = {.key = "pmix.collect", .value = {.type = TYPE_BOOL, .data.flag = true}};
    int status = pmix.Commit();
    return status ? status : pmix.Fence(NULL, 0, &collect, 1);
}

int mpigo_pmix_get(const mpigo_pmix_process *owner, const char *key, char **text) {
    // A fence has brought all that there is: do not wait for a key that is missing.
    info immediate = {.key = "pmix.immediate", .value = {.type = TYPE_BOOL, .data.flag = true}};
    value *v = NULL;
    int status = pmix.Get(owner, key, &immediate, 1, &v);
    if (status || !v) return status ? status : NOT_FOUND;
    bool numeric = v->type == TYPE_INT || v->type == TYPE_UINT32 || v->type == TYPE_RANK;
    if (v->type == TYPE_STRING)
        *text = v->data.string;
    else if (!numeric || asprintf(text, "%u", v->data.number) < 0)
        status = NOT_FOUND;
    free(v);
    return status;
}

int mpigo_pmix_abort(int status) { return pmix.Abort(status, "MPI_Abort was called", NULL, 0); }

int mpigo_pmix_finalize(void) { return pmix.Finalize(NULL, 0); }

const char *mpigo_pmix_explain(int status) { return pmix.Error_string(status); }
