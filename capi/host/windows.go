package host

// #include "windows.h"
// struct mpigo_windows mpigo_windows;
// static struct mpigo_windows *windows(void) { return &mpigo_windows; }
import "C"

// The slots are found as in capi/symbols/windows.h. C reads them with no lock, so nothing may be
// remembered while several threads can be in MPI at once.
var windows = C.windows()

// RememberTarget lets C copy to and from one rank's part of a window, and flush it if it is
// locked, until ForgetWindows.
func RememberTarget(window uintptr, rank int, base uintptr, size, unit int, locked bool) {
	t := &windows.targets[(uint32(window)*0x9e3779b1+uint32(rank))%C.MPIGO_TARGET_SLOTS]
	*t = C.struct_mpigo_target{window: C.word(window), generation: windows.generation, rank: C.int(rank),
		base: C.word(base), size: C.word(size), unit: C.word(unit)}
	if locked {
		t.locked = 1
	}
}

// RememberWindow lets C flush all targets of a window, until ForgetWindows.
func RememberWindow(window uintptr) {
	windows.windows[window%C.MPIGO_WINDOW_SLOTS] = C.struct_mpigo_window{window: C.word(window), generation: windows.generation}
}

// RememberElement tells C for good that any number of items of a datatype are one run of bytes.
func RememberElement(datatype uintptr, size int) {
	windows.elements[uint32(datatype)*0x9e3779b1>>24] = C.struct_mpigo_element{datatype: C.word(datatype), size: C.word(size)}
}

// ForgetWindows sends the next call on every window to Go.
func ForgetWindows() { windows.generation++ }
