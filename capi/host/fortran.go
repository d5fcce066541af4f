package host

// #include "fortran.h"
// static struct mpigo_dialect *dialect(void) { return &mpigo_dialect; }
// static int *fortran_spoken(void) { return &mpigo_fortran_spoken; }
import "C"

import (
	"sync/atomic"
	"unsafe"
)

// A Dialect is the caller's ABI as the Fortran entry points read it; fortran.h explains the fields.
type Dialect struct {
	ABI, Indexed, FirstUserHandle, statusSize                        uintptr
	StatusIgnore, InPlace, BufferAutomatic, Unweighted, WeightsEmpty uintptr
	Cartesian, Graph, Refusal                                        uintptr
	Handles                                                          [C.MPIGO_HANDLE_TYPES][C.MPIGO_INDEXED_HANDLES]uintptr
}

// The build fails if Dialect and its C twin differ in size.
var _ [unsafe.Sizeof(Dialect{})]byte = [C.sizeof_struct_mpigo_dialect]byte{}

// SetDialect has fill write C's copy, once. The size of a status is stored last, so a thread that finds that set may read the rest.
func SetDialect(statusSize uintptr, fill func(*Dialect)) {
	d := (*Dialect)(unsafe.Pointer(C.dialect()))
	fill(d)
	atomic.StoreUintptr(&d.statusSize, statusSize)
}

var fortranSpoken = (*int32)(unsafe.Pointer(C.fortran_spoken()))

// LanguageOf returns the enum mpigo_language of the running attribute call, which has this argument.
func LanguageOf(argument uintptr) int {
	if atomic.LoadInt32(fortranSpoken) == 0 {
		return C.MPIGO_C
	}
	return int(C.mpigo_language_of(C.word(argument)))
}
