#include <unistd.h>
#include <unwind.h>

// The personality routine of mpigo_call_beneath: an unwinder asks it before it leaves a callback. The call that ran
// the callback is half done, and Go's frames cannot be discarded. That harms only a thread that goes on, not one that ends.
__attribute__((visibility("hidden"))) _Unwind_Reason_Code mpigo_refuse_exception(int version, _Unwind_Action actions) {
    static const char text[] = "mpigo: an exception left a callback; only an error handler may be left that way\n";
    if (actions & _UA_FORCE_UNWIND) return _URC_CONTINUE_UNWIND;
    _exit(write(STDERR_FILENO, text, sizeof text - 1) < 0 ? 2 : 1);
}
