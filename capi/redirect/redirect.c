// An audit library for the dynamic loader: see rtld-audit(7). When a process asks for another MPI's library, at its start
// or through dlopen, it gets mpigo's stand-in. A process that asks for none sees no symbol that it did not see before.
//
// scripts/standins builds this folder as lib/mpigo/redirect.so, and defines REDIRECTS, CXX_FRONT and CXX_ALIAS.
// The loader's lock guards the variables.
#define _GNU_SOURCE
#include "redirect.h"

#include <link.h>

static const struct redirect {
    const char *soname;
    const char *folder; // of the replacement, from lib/
    int is_binding;     // the vendor's own works on top of the stand-in, and has more
} redirects[] = {REDIRECTS};

static char lib[PATH_MAX];  // mpigo's folder of libraries, with a final slash
static int started;         // the program's own libraries have been loaded
static int adding;          // the loader is looking for what an object needs, not for the argument of dlopen
static int preloaded;       // mpigo comes first, so the vendor's libraries do no harm
static int replaced;        // some library has been, so mpigo may have come behind its stand-in
static int sought_a_vendor; // by a path that does not exist

// Finds this library among the entries of LD_AUDIT, and lib/ above it.
static int find_lib(void) {
    static char entry[PATH_MAX];
    for (const char *rest = variable("LD_AUDIT="); *rest; rest += *rest == ':') {
        size_t length = 0;
        while (*rest && *rest != ':' && length + 1 < sizeof entry) entry[length++] = *rest++;
        entry[length] = 0;
        if (!equal(base_name(entry), "redirect.so") || !resolve(entry, lib)) continue;
        lib[base_name(lib) - lib - 1] = 0;
        lib[base_name(lib) - lib] = 0;
        return 1;
    }
    return 0;
}

unsigned la_version(unsigned version) {
    if (!find_lib()) return 0;
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

static int may_be_mpi(const char *path) { return after("libmpi", base_name(path)) != NULL; }

static int is_mpigo(const char *path) {
    static char resolved[PATH_MAX];
    return resolve(path, resolved) && after(lib, resolved) && equal(after(lib, resolved), "libmpi.so");
}

void la_activity(uintptr_t *cookie, unsigned activity) {
    adding = activity == LA_ACT_ADD;
    started |= activity == LA_ACT_CONSISTENT;
}

unsigned la_objopen(struct link_map *library, Lmid_t space, uintptr_t *cookie) {
    if (started) return 0;
    preloaded |= !replaced && may_be_mpi(library->l_name) && is_mpigo(library->l_name);
    make_room_for_thread_variables(library->l_name);
    return 0;
}

// A file's name may go on after the soname, as libmpi.so.40.30.4 does.
static const struct redirect *redirect_of(const char *path) {
    for (size_t i = 0; i < sizeof redirects / sizeof *redirects; i++) {
        const char *rest = after(redirects[i].soname, base_name(path));
        if (rest && (*rest == 0 || *rest == '.')) return &redirects[i];
    }
    return NULL;
}

static char *replacement(const struct redirect *r) {
    static char path[PATH_MAX];
    char *end = path + sizeof path, *at = put_text(path, end, lib);
    at = put_text(at, end, r->folder);
    put_text(at, end, r->soname);
    replaced = 1;
    return path;
}

// What dlopen is given by name is replaced in any case: a lookup in that handle passes over what is preloaded.
static int replaces_installed(const struct redirect *r) { return r && !r->is_binding && !(preloaded && adding); }

// mpigo replaces some functions of Open MPI's C++ library, and so must come before it. The library CXX_FRONT has the
// loader put first mpigo and then CXX_ALIAS in its place.
#define CXX_SONAME "libmpi_cxx.so.40"
static const struct redirect cxx_front = {CXX_FRONT, "mpigo/", 0};

static char *for_bare_name(const char *name, const struct redirect *r) {
    if (equal(name, CXX_ALIAS)) return CXX_SONAME;
    if (equal(name, CXX_SONAME) && !preloaded) return replacement(&cxx_front);
    return replaces_installed(r) ? replacement(r) : (char *)name;
}

// The loader calls this with the name that was asked for and then, if that is no path, with each file that it tries.
// NULL has it pass over the file.
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned stage) {
    static char resolved[PATH_MAX];
    if (!may_be_mpi(name)) return (char *)name;
    const struct redirect *r = redirect_of(name);
    if (base_name(name) == name) return for_bare_name(name, r);
    if (!resolve(name, resolved)) {
        sought_a_vendor |= r && stage == LA_SER_ORIG;
        return r && stage == LA_SER_DEFAULT ? replacement(r) : (char *)name; // the default folders come last
    }
    // mpi4py's wheels try libmpi.so and the vendors' names in one folder after another, and have no module for our own ABI.
    if (sought_a_vendor && stage != LA_SER_ORIG && !r && is_mpigo(name)) return NULL;
    if (!r) r = redirect_of(resolved);
    return replaces_installed(r) ? replacement(r) : (char *)name;
}
