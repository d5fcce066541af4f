// The audit library has no libc: the loader would give it a second copy, which costs every process time and blinds Valgrind.
#include <linux/limits.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

// As the process was given them.
extern char **arguments, **environment;

long system_call(long number, long a, long b, long c, long d);

// Returns what follows the prefix, or NULL if the text does not start with it.
const char *after(const char *prefix, const char *text);
int equal(const char *a, const char *b);
const char *base_name(const char *path); // the path itself if it has no slash
const char *variable(const char *name_and_sign);

// These write at a place before end, cut what does not fit, and return the place of the final NUL.
char *put_text(char *at, const char *end, const char *text);
char *put_number(char *at, const char *end, size_t number);

// Follows links, and tells whether the file exists.
int resolve(const char *path, char resolved[PATH_MAX]);

// Takes each library that a program starts with. It may start the program again, and then does not return.
void make_room_for_thread_variables(const char *library);

#pragma GCC visibility pop
