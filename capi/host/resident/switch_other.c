//go:build !amd64 && !arm64

// On other processors the resident is never started, and every call goes by cgo.
#include "resident.h"

#include <stdlib.h>

void mpigo_resident_enter(void *call) { abort(); }
void mpigo_resident_park(void) { abort(); }
void mpigo_resident_leave(void) { abort(); }
void mpigo_resident_rest(void) { abort(); }
void mpigo_resident_begin(void) { abort(); }

void mpigo_call_beneath(void (*function)(void *), void *argument, uintptr_t frame) { function(argument); }
