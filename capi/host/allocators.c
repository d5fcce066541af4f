// Leads the program's calls of malloc and its kin past blocks.c, by rewriting the slots that the loader has filled
// for them. Defining those functions in the library would cost every program, and would not work after dlopen.
#define _GNU_SOURCE
#include "heap.h"
#include "runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
#endif

// Each takes up to three words and returns at most one.
typedef word function(word, word, word);
static function *real[MPIGO_ALLOCATORS];

#define CALLER ((word)__builtin_return_address(0))

static word made(word start, word size, word procedure, word caller) {
    mpigo_add_block(start, size, procedure, caller);
    return start;
}

static word on_malloc(word size, word b, word c) { return made(real[MPIGO_MALLOC](size, 0, 0), size, MPIGO_MALLOC, CALLER); }
static word on_calloc(word n, word size, word c) { return made(real[MPIGO_CALLOC](n, size, 0), n * size, MPIGO_CALLOC, CALLER); }
static word on_memalign(word align, word size, word c) { return made(real[MPIGO_MEMALIGN](align, size, 0), size, MPIGO_MEMALIGN, CALLER); }
static word on_aligned_alloc(word align, word size, word c) {
    return made(real[MPIGO_ALIGNED_ALLOC](align, size, 0), size, MPIGO_ALIGNED_ALLOC, CALLER);
}

static word on_posix_memalign(word result, word align, word size) {
    word failure = real[MPIGO_POSIX_MEMALIGN](result, align, size);
    if (!(int)failure) made(*(word *)result, size, MPIGO_POSIX_MEMALIGN, CALLER);
    return failure;
}

// A block is forgotten before it is freed, or another thread could get it meanwhile.
static word on_free(word start, word b, word c) {
    mpigo_remove_block(start, MPIGO_FREE, CALLER);
    return real[MPIGO_FREE](start, 0, 0);
}

static word on_realloc(word start, word size, word c) {
    mpigo_remove_block(start, MPIGO_REALLOC, CALLER);
    return made(real[MPIGO_REALLOC](start, size, 0), size, MPIGO_REALLOC, CALLER);
}

static const struct { const char *name; function *hook; } allocators[MPIGO_ALLOCATORS] = {
    [MPIGO_MALLOC] = {"malloc", on_malloc}, [MPIGO_CALLOC] = {"calloc", on_calloc}, [MPIGO_REALLOC] = {"realloc", on_realloc},
    [MPIGO_FREE] = {"free", on_free}, [MPIGO_POSIX_MEMALIGN] = {"posix_memalign", on_posix_memalign},
    [MPIGO_ALIGNED_ALLOC] = {"aligned_alloc", on_aligned_alloc}, [MPIGO_MEMALIGN] = {"memalign", on_memalign},
};

// What the loader shows as each function's address. A program that is not position-independent may have that be its own stub.
static function *shown[MPIGO_ALLOCATORS];

// Calls each once, so that such a stub's slot holds the function itself.
static void find_allocators(void) {
    for (int i = 0; i < MPIGO_ALLOCATORS; i++) real[i] = shown[i] = (function *)dlsym(RTLD_DEFAULT, allocators[i].name);
    word aligned = 0;
    real[MPIGO_POSIX_MEMALIGN]((word)&aligned, 16, 16);
    word blocks[] = {aligned, real[MPIGO_REALLOC](real[MPIGO_MALLOC](1, 0, 0), 2, 0), real[MPIGO_CALLOC](1, 1, 0),
                     real[MPIGO_ALIGNED_ALLOC](16, 16, 0), real[MPIGO_MEMALIGN](16, 16, 0)};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) real[MPIGO_FREE](blocks[i], 0, 0);
}

struct object {
    word bias, low, high;
    word sealed_low, sealed_high; // the pages that are read-only once they are relocated
    const ElfW(Sym) *symbols;
    const char *names;
};

static void rewrite(const struct object *o, function **slot, function *hook) {
    word page = (word)slot & -(word)getpagesize();
    int sealed = o->sealed_low <= page && page < o->sealed_high;
    if (sealed && mprotect((void *)page, getpagesize(), PROT_READ | PROT_WRITE)) return;
    __atomic_store_n(slot, hook, __ATOMIC_RELEASE);
    if (sealed) mprotect((void *)page, getpagesize(), PROT_READ);
}

// A slot that is neither bound to the process's allocator nor waits to be bound is left alone.
static void rewrite_slots(const struct object *o, const ElfW(Rela) *relocations, word bytes) {
    for (const ElfW(Rela) *r = relocations; r && (word)r < (word)relocations + bytes; r++) {
        word type = ELF64_R_TYPE(r->r_info);
        if (type != CALL_SLOT && type != ADDRESS_SLOT) continue;
        const ElfW(Sym) *symbol = &o->symbols[ELF64_R_SYM(r->r_info)];
        function **slot = (function **)(o->bias + r->r_offset);
        for (int i = 0; i < MPIGO_ALLOCATORS; i++) {
            if (*slot == allocators[i].hook || strcmp(o->names + symbol->st_name, allocators[i].name)) continue;
            if (type == CALL_SLOT && symbol->st_shndx == SHN_UNDEF && o->bias + symbol->st_value == (word)shown[i]) real[i] = *slot;
            int unbound = type == CALL_SLOT && o->low <= (word)*slot && (word)*slot < o->high;
            if (*slot == real[i] || *slot == shown[i] || unbound) rewrite(o, slot, allocators[i].hook);
        }
    }
}

static int watch_object(struct dl_phdr_info *info, size_t size, void *unused) {
    struct object o = {.bias = info->dlpi_addr, .low = -1};
    const ElfW(Dyn) *dynamic = NULL;
    for (const ElfW(Phdr) *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
        word start = o.bias + p->p_vaddr, end = start + p->p_memsz, pages = -(word)getpagesize();
        if (p->p_type == PT_DYNAMIC) dynamic = (void *)start;
        if (p->p_type == PT_LOAD && start < o.low) o.low = start;
        if (p->p_type == PT_LOAD && end > o.high) o.high = end;
        if (p->p_type == PT_GNU_RELRO) {
            o.sealed_low = start & pages;
            o.sealed_high = end & pages;
        }
    }
    if (!dynamic || mpigo_is_own_code((void *)o.low)) return 0;
    word values[DT_NUM] = {0};
    for (; dynamic->d_tag != DT_NULL; dynamic++)
        if ((word)dynamic->d_tag < DT_NUM) values[dynamic->d_tag] = dynamic->d_un.d_val;
    static const int addresses[] = {DT_SYMTAB, DT_STRTAB, DT_JMPREL, DT_RELA};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) // the loader adds the bias only where it can write
        if (values[addresses[i]] && values[addresses[i]] < o.low) values[addresses[i]] += o.bias;
    o.symbols = (void *)values[DT_SYMTAB];
    o.names = (void *)values[DT_STRTAB];
    rewrite_slots(&o, (void *)values[DT_JMPREL], values[DT_PLTRELSZ]);
    rewrite_slots(&o, (void *)values[DT_RELA], values[DT_RELASZ]);
    return 0;
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads) {
    *(word *)loads = info->dlpi_adds;
    return 1;
}

void mpigo_watch_allocators(void) {
    static word watched;
    word loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == watched) return;
    if (!watched) find_allocators();
    watched = loads;
    dl_iterate_phdr(watch_object, NULL);
}
