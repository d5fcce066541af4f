// Finding the driver among the libraries that the process has loaded.
#define _GNU_SOURCE
#include "calls.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct search {
    uint64_t *words, *found;
    size_t count;
};

// The loader's count of loads is public, as dlpi_adds, but asking for it takes a lock, which is too dear for every
// message. So its place in the loader's state is found once: it closely follows that lock, which this thread now owns.
static int find_count(struct dl_phdr_info *info, size_t size, void *argument) {
    enum { NEAR = 16 }; // words: three mutexes
    struct search *s = argument;
    uint32_t thread = syscall(SYS_gettid);
    for (size_t owner = 0; owner < s->count && !s->found; owner++) {
        if ((uint32_t)s->words[owner] != thread) continue;
        for (size_t i = owner + 1; i < s->count && i <= owner + NEAR && !s->found; i++)
            if (s->words[i] == info->dlpi_adds) s->found = &s->words[i];
    }
    return 1;
}

// Returns NULL if the C library is laid out otherwise.
uint64_t *mpigo_cuda_loads(void) {
    struct search s = {.words = dlsym(RTLD_DEFAULT, "_rtld_global")};
    const ElfW(Sym) *symbol = NULL;
    Dl_info info;
    if (!s.words || !dladdr1(s.words, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol) return NULL;
    s.count = symbol->st_size / sizeof *s.words;
    dl_iterate_phdr(find_count, &s);
    return s.found;
}

static int is_driver(struct dl_phdr_info *info, size_t size, void *argument) {
    const char *slash = strrchr(info->dlpi_name, '/');
    return strncmp(slash ? slash + 1 : info->dlpi_name, "libcuda.so", strlen("libcuda.so")) == 0;
}

// The list is searched first, since dlopen would search the disk for a library that is not loaded.
// The reference is kept, so that the driver stays while we hold its functions.
void *mpigo_cuda_loaded(void) {
    return dl_iterate_phdr(is_driver, NULL) ? dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

uintptr_t mpigo_cuda_symbol(void *library, const char *name) {
    void *address = dlsym(library, name);
    if (!address) dlerror(); // or the program would find our error
    return (uintptr_t)address;
}
