// With an audit library, the loader sizes the threads' fixed variables before it has seen the program's libraries, and
// refuses a program whose libraries need much more, as jemalloc and ThreadSanitizer do. So such a program is started
// again with a tunable that leaves room, before any of its code has run.
#include "redirect.h"

#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>

#define TUNABLES "GLIBC_TUNABLES="
#define ROOM "glibc.rtld.optional_static_tls="

enum {
    DEFAULT_ROOM = 512, // the tunable's default
    OTHER_ROOM = 512,   // what may be taken, beyond that, of the room for other namespaces
};

static size_t thread_bytes(const char *library) {
    static ElfW(Ehdr) header;
    static ElfW(Phdr) segments[64];
    long file = system_call(SYS_openat, AT_FDCWD, (long)library, O_RDONLY | O_CLOEXEC, 0), length = 0;
    if (file < 0) return 0;
    if (system_call(SYS_read, file, (long)&header, sizeof header, 0) == sizeof header)
        length = system_call(SYS_pread64, file, (long)segments, sizeof segments, header.e_phoff);
    system_call(SYS_close, file, 0, 0, 0);
    for (int i = 0; i < length / (long)sizeof *segments && i < header.e_phnum; i++)
        if (segments[i].p_type == PT_TLS) return segments[i].p_memsz + segments[i].p_align;
    return 0;
}

// The last value of a tunable holds.
static size_t room_in(const char *tunables) {
    size_t room = DEFAULT_ROOM;
    for (; *tunables; tunables++) {
        const char *digit = after(ROOM, tunables);
        if (!digit) continue;
        for (room = 0; '0' <= *digit && *digit <= '9'; digit++) room = 10 * room + (*digit - '0');
    }
    return room;
}

// Run as a command, the loader has taken its own arguments away, so the command cannot be repeated.
static int loader_was_the_command(char **end_of_environment) {
    for (ElfW(auxv_t) *entry = (void *)(end_of_environment + 1); entry->a_type != AT_NULL; entry++)
        if (entry->a_type == AT_BASE) return entry->a_un.a_val == 0;
    return 1;
}

static void restart(size_t room) {
    static char program[PATH_MAX], tunables[PATH_MAX];
    size_t count = 0, kept = 0;
    while (environment[count]) count++;
    if (loader_was_the_command(environment + count) || !resolve("/proc/self/exe", program)) return;

    char *end = tunables + sizeof tunables, *at = put_text(tunables, end, TUNABLES);
    at = put_text(at, end, variable(TUNABLES));
    at = put_text(at, end, *variable(TUNABLES) ? ":" ROOM : ROOM);
    at = put_number(at, end, room);
    if (at + 1 == end) return;

    char *variables[count + 2];
    for (size_t i = 0; i < count; i++)
        if (!after(TUNABLES, environment[i])) variables[kept++] = environment[i];
    variables[kept++] = tunables;
    variables[kept] = NULL;
    system_call(SYS_execve, (long)program, (long)arguments, (long)variables, 0);
}

void make_room_for_thread_variables(const char *library) {
    static size_t needed;
    if (base_name(library) == library) return; // the program, whose own are counted, or the kernel's library
    needed += thread_bytes(library);
    if (needed > room_in(variable(TUNABLES)) + OTHER_ROOM) restart(needed + DEFAULT_ROOM);
}
