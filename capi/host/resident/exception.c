#include <unistd.h>

// The personality routine of mpigo_call_beneath: an unwinder asks it before an exception leaves a
// callback. The call that ran the callback is half done, and Go's frames cannot be discarded.
__attribute__((visibility("hidden"))) void mpigo_refuse_exception(void) {
    static const char text[] = "mpigo: an exception, or the end of its thread, left a callback; only an error handler may be left that way\n";
    _exit(write(STDERR_FILENO, text, sizeof text - 1) < 0 ? 2 : 1);
}
