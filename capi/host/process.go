package host

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "quiet.h"
#include "runtime.h"

static word invoke(word f, word a, word b, word c, word d, word e, word g, word h) {
	struct mpigo_call *call = mpigo_current_call;
	struct mpigo_fortran_callers callers = mpigo_fortran_callers;
	mpigo_thread_ready = 1; // the callback may call MPI
	word result = ((word (*)(word, word, word, word, word, word, word))f)(a, b, c, d, e, g, h);
	mpigo_thread_ready = 0;
	mpigo_current_call = call, mpigo_fortran_callers = callers;
	// What either the callback or its caller found to be quiet, the other may have changed.
	hold_quiet(0);
	if (call) call->quiet = 0;
	return result;
}

static word lookup(const char *soname, const char *name) {
	void *address = dlsym(RTLD_DEFAULT, name), *library;
	if (!address && (library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD))) address = dlsym(library, name);
	return (word)address;
}

static int loaded(const char *soname) { return dlopen(soname, RTLD_LAZY | RTLD_NOLOAD) != NULL; }

static char *variable(int i) { return environ ? environ[i] : NULL; }
*/
import "C"

import "unsafe"

// Invoke calls a C function with up to seven integer or pointer arguments. Memory that they point
// to must not be on a goroutine's stack, which moves if the function calls MPI.
func Invoke(function uintptr, args ...uintptr) uintptr {
	var a [7]C.word
	for i, arg := range args {
		a[i] = C.word(arg)
	}
	return uintptr(C.invoke(C.word(function), a[0], a[1], a[2], a[3], a[4], a[5], a[6]))
}

// Loaded reports whether a library with this soname is in the process.
func Loaded(soname string) bool { return C.loaded(cString(soname)) != 0 }

// Lookup returns the address of a symbol in the global scope, or else in a loaded library,
// which may have been opened privately. It returns 0 if there is none.
func Lookup(soname, symbol string) uintptr {
	return uintptr(C.lookup(cString(soname), cString(symbol)))
}

// Environ returns the environment as it is now; os.Environ misses what the program has set.
func Environ() (environ []string) {
	for i := C.int(0); C.variable(i) != nil; i++ {
		environ = append(environ, C.GoString(C.variable(i)))
	}
	return environ
}

// FlushOutput writes out what the program has printed through C's buffers.
func FlushOutput() { C.fflush(C.stdout) }

// Exit ends the process at once, running none of the program's exit handlers.
func Exit(status int) { C._exit(C.int(status)) }

func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }
