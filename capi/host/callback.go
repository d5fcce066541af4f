package host

/*
#include "resident/resident.h"
#include "runtime.h"

struct callback {
	word (*function)(word, word, word, word, word, word, word);
	word args[7], result;
};

static void run_callback(void *given) {
	static __thread struct callback *innermost __attribute__((tls_model("initial-exec")));
	struct callback *c = given, *outer = innermost;
	innermost = c;
	struct mpigo_call *call = mpigo_current_call;
	struct mpigo_fortran_callers callers = mpigo_fortran_callers;
	mpigo_thread_ready = 1; // the callback may call MPI
	c->result = c->function(c->args[0], c->args[1], c->args[2], c->args[3], c->args[4], c->args[5], c->args[6]);
	if (innermost != c)
		mpigo_die(1, "a callback returned while a later one on its thread had not; fibers must not switch, nor longjmp leave, inside callbacks");
	innermost = outer;
	mpigo_thread_ready = 0;
	mpigo_current_call = call;
	mpigo_fortran_callers = callers;
}

static word invoke(word function, word a, word b, word c, word d, word e, word f, word g) {
	struct callback callback = {(void *)function, {a, b, c, d, e, f, g}, 0};
	mpigo_resident_call_back(run_callback, &callback);
	return callback.result;
}
*/
import "C"

// Invoke calls a function of the program's, on the program's stack, with up to seven integer or pointer
// arguments. Memory that they point to must not be on a goroutine's stack, which moves if the function calls MPI.
func Invoke(function uintptr, args ...uintptr) uintptr {
	var a [7]C.word
	for i, arg := range args {
		a[i] = C.word(arg)
	}
	return uintptr(C.invoke(C.word(function), a[0], a[1], a[2], a[3], a[4], a[5], a[6]))
}
