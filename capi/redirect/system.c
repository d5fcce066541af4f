// What the audit library would take from libc.
#define _GNU_SOURCE
#include "redirect.h"

#include <fcntl.h>
#include <sys/syscall.h>

char **arguments, **environment;

__attribute__((constructor)) static void keep_arguments(int count, char **argv, char **envp) {
    arguments = argv;
    environment = envp;
}

long system_call(long number, long a, long b, long c, long d) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10) : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

const char *after(const char *prefix, const char *text) {
    for (; *prefix; prefix++, text++)
        if (*prefix != *text) return NULL;
    return text;
}

int equal(const char *a, const char *b) { return after(a, b) && after(b, a); }

const char *base_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (*path == '/') name = path + 1;
    return name;
}

const char *variable(const char *name_and_sign) {
    for (char **entry = environment; *entry; entry++)
        if (after(name_and_sign, *entry)) return after(name_and_sign, *entry);
    return "";
}

char *put_text(char *at, const char *end, const char *text) {
    while (*text && at + 1 < end) *at++ = *text++;
    *at = 0;
    return at;
}

char *put_number(char *at, const char *end, size_t number) {
    if (number >= 10) at = put_number(at, end, number / 10);
    return put_text(at, end, (char[]){'0' + number % 10, 0});
}

int resolve(const char *path, char resolved[PATH_MAX]) {
    char link[32], *end = link + sizeof link;
    long file = system_call(SYS_openat, AT_FDCWD, (long)path, O_PATH | O_CLOEXEC, 0);
    if (file < 0) return 0;
    put_number(put_text(link, end, "/proc/self/fd/"), end, file);
    long length = system_call(SYS_readlinkat, AT_FDCWD, (long)link, (long)resolved, PATH_MAX - 1);
    system_call(SYS_close, file, 0, 0, 0);
    if (length > 0) resolved[length] = 0;
    return length > 0;
}
