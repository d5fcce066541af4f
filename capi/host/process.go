package host

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "runtime.h"

static word lookup(const char *soname, const char *name) {
	void *address = dlsym(RTLD_DEFAULT, name), *library;
	if (!address && (library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD))) address = dlsym(library, name);
	dlerror(); // or the program would take the failure for its own
	return (word)address;
}

static int loaded(const char *soname) {
	void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
	dlerror();
	return library != NULL;
}

static char *variable(int i) { return environ ? environ[i] : NULL; }
*/
import "C"

import "unsafe"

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

func goString(address uintptr) string { return C.GoString((*C.char)(unsafe.Add(nil, address))) }
