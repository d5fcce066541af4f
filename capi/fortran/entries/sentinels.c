// Fortran's special constants are variables, recognised by their addresses.
#include "entries.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

struct sentinels mpigo_sentinels;

// A program's own copy of a common block takes the place of ours. Defining each here gives one address to all
// the libraries that a program such as Python opens privately, before or after the first call.
#define COMMON(name, integers) int name[integers] __attribute__((aligned(32)))
COMMON(mpigo_places_, 8);
COMMON(mpigo_statuses_, 16);
COMMON(mpigo_statuses_f08_, 16);

// MPICH's and Intel MPI's.
COMMON(mpipriv1_, 7);
COMMON(mpipriv2_, 6);
COMMON(mpiprivc_, 1);
COMMON(mpifcmb5_, 1);
COMMON(mpifcmb9_, 1);
COMMON(mpifcmba_, 1);

// Open MPI's.
COMMON(mpi_fortran_bottom_, 1);
COMMON(mpi_fortran_in_place_, 1);
COMMON(mpi_fortran_status_ignore_, 6);
COMMON(mpi_fortran_statuses_ignore_, 6);
COMMON(mpi_fortran_unweighted_, 1);
COMMON(mpi_fortran_weights_empty_, 1);
COMMON(mpi_fortran_errcodes_ignore_, 1);
COMMON(mpi_fortran_argv_null_, 1);
COMMON(mpi_fortran_argvs_null_, 1);

void mpi_conversion_fn_null_(void), mpi_conversion_fn_null_c_(void);

static word vendors_symbol(const char *name) {
    static const char *const libraries[] = {"libmpifort.so.12", "libmpichfort.so.12", "libmpi_usempif08.so.40"};
    void *address = dlsym(RTLD_DEFAULT, name), *library;
    for (size_t i = 0; !address && i < sizeof libraries / sizeof *libraries; i++)
        if ((library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD))) address = dlsym(library, name);
    dlerror(); // or the program would take the failure for its own
    return (word)address;
}

// A name in a module, as gfortran and then Intel's compiler spell it.
#define MODULE_SYMBOL(module, name) (vendors_symbol("__" module "_MOD_" name) ?: vendors_symbol(module "_mp_" name "_"))

static void set(place where, const void *legacy, word modern) {
    where[0] = (word)legacy;
    where[1] = modern ? modern : where[0];
}

// A program that is compiled with no underscore, or with two, has the blocks under those names.
#define OTHER_SPELLINGS(name) extern int name[] __attribute__((weak)), name##__[] __attribute__((weak))
#define PROGRAMS(name) (name ? name : name##__ ? name##__ : name##_)
OTHER_SPELLINGS(mpigo_places);
OTHER_SPELLINGS(mpigo_statuses);

static void find_ours(struct sentinels *s) {
    word *const places[] = {s->bottom, s->in_place, s->automatic, s->unweighted, s->weights_empty, s->errcodes, s->argv, s->argvs};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) set(places[i], &mpigo_places_[i], (word)&PROGRAMS(mpigo_places)[i]);
    set(s->status, &PROGRAMS(mpigo_statuses)[0], (word)&mpigo_statuses_f08_[0]);
    set(s->statuses, &PROGRAMS(mpigo_statuses)[8], (word)&mpigo_statuses_f08_[8]);
}

static void find_open_mpis(struct sentinels *s) {
    set(s->bottom, mpi_fortran_bottom_, 0);
    set(s->in_place, mpi_fortran_in_place_, 0);
    set(s->unweighted, mpi_fortran_unweighted_, 0);
    set(s->weights_empty, mpi_fortran_weights_empty_, 0);
    set(s->errcodes, mpi_fortran_errcodes_ignore_, 0);
    set(s->argv, mpi_fortran_argv_null_, 0);
    set(s->argvs, mpi_fortran_argvs_null_, 0);
    set(s->status, mpi_fortran_status_ignore_, 0);
    set(s->statuses, mpi_fortran_statuses_ignore_, 0);
}

// MPICH's blocks hold several constants, which lie twice as far apart in a program with 8-byte default integers.
static size_t integer_size(void) {
    Dl_info library;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(mpipriv1_, &library, (void **)&symbol, RTLD_DL_SYMENT) && symbol && symbol->st_size >= 2 * sizeof mpipriv1_ ? 8 : 4;
}

static void find_mpichs(struct sentinels *s) {
    word first = (word)mpipriv1_, second = (word)mpipriv2_, integer = integer_size();
#define MODERN_CONSTANT(name) MODULE_SYMBOL("mpi_f08_link_constants", name)
    set(s->bottom, (void *)first, vendors_symbol("MPIR_F08_MPI_BOTTOM"));
    set(s->in_place, (void *)(first + integer), vendors_symbol("MPIR_F08_MPI_IN_PLACE"));
    set(s->status, (void *)(first + 2 * integer), vendors_symbol("MPIR_F08_MPI_STATUS_IGNORE_OBJ"));
    set(s->statuses, (void *)second, vendors_symbol("MPIR_F08_MPI_STATUSES_IGNORE_OBJ"));
    set(s->errcodes, (void *)(second + 5 * integer), MODERN_CONSTANT("mpi_errcodes_ignore"));
    set(s->argvs, mpiprivc_, MODERN_CONSTANT("mpi_argvs_null"));
    set(s->argv, (char *)mpiprivc_ + 1, MODERN_CONSTANT("mpi_argv_null"));
    set(s->unweighted, mpifcmb5_, MODERN_CONSTANT("mpi_unweighted"));
    set(s->weights_empty, mpifcmb9_, MODERN_CONSTANT("mpi_weights_empty"));
    set(s->automatic, mpifcmba_, MODERN_CONSTANT("mpi_buffer_automatic"));
    s->intel_descriptors = vendors_symbol("mpi_f08_link_constants_mp_mpi_argv_null_") != 0;

    // MPICH sets these, for tools written in C, when Fortran first calls it.
    word *status = (word *)vendors_symbol("MPI_F_STATUS_IGNORE"), *statuses = (word *)vendors_symbol("MPI_F_STATUSES_IGNORE");
    if (status && statuses) *status = s->status[0], *statuses = s->statuses[0];
}

static void find(void) {
    struct sentinels *s = &mpigo_sentinels;
    mpigo_learn_dialect();
    if (mpigo_dialect.abi == MPIGO_STANDARD) find_ours(s);
    if (mpigo_dialect.abi == MPIGO_MPICH) find_mpichs(s);
    if (mpigo_dialect.abi == MPIGO_OPEN_MPI) find_open_mpis(s);
    set(s->no_conversion, mpi_conversion_fn_null_, MODULE_SYMBOL("mpi_f08_callbacks", "mpi_conversion_fn_null"));
    set(s->no_conversion_large, mpi_conversion_fn_null_c_, MODULE_SYMBOL("mpi_f08_callbacks", "mpi_conversion_fn_null_c"));
    __atomic_store_n(&s->found, 1, __ATOMIC_RELEASE);
}

void mpigo_find_sentinels(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find);
}

word c_attached_buffer(word address) {
    return address && is_at(mpigo_sentinels.automatic, address) ? mpigo_dialect.buffer_automatic : address;
}

void store_detached_buffer(word address, word buffer) {
    WIDE(address) = buffer == mpigo_dialect.buffer_automatic ? mpigo_sentinels.automatic[1] : buffer;
}

// A status is laid out alike in both languages, in every ABI.
word c_weights(word address) {
    if (is_at(mpigo_sentinels.unweighted, address)) return mpigo_dialect.unweighted;
    return is_at(mpigo_sentinels.weights_empty, address) ? mpigo_dialect.weights_empty : address;
}

word c_errcodes(word address) { return is_at(mpigo_sentinels.errcodes, address) ? 0 : address; }
