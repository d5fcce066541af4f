package host

// #include <stdlib.h>
// #include "child.h"
import "C"

import (
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/unix"
)

// AnswerInChild lets a forked child call a procedure that does nothing but give these outputs, its first arguments. Each is a string or an int.
func AnswerInChild(procedure string, outputs ...any) {
	answer := (*C.struct_mpigo_child_answer)(C.calloc(1, C.sizeof_struct_mpigo_child_answer))
	answer.procedure = C.CString(procedure)
	for i, output := range outputs {
		var bytes []byte
		if text, ok := output.(string); ok {
			bytes = append([]byte(text), 0)
		} else {
			bytes = binary.NativeEndian.AppendUint32(nil, uint32(output.(int)))
		}
		answer.outputs[i].bytes, answer.outputs[i].size = C.CBytes(bytes), C.size_t(len(bytes))
	}
	C.mpigo_add_child_answer(answer)
}

// KeepPrivate has a forked child get its own copy of a shared mapping of a file, until forget is called.
// The ranks of a host may all fork at once, and their copies then take a quarter of its memory at most.
func (Program) KeepPrivate(memory []byte, fd int, offset int64, ranksOnHost int) (forget func()) {
	var system unix.Sysinfo_t
	unix.Sysinfo(&system)
	budget := uint64(system.Totalram) * uint64(system.Unit) / uint64(4*ranksOnHost)
	address := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	mapping := C.mpigo_keep_private(C.word(address), C.size_t(cap(memory)), C.int(fd), C.int64_t(offset), C.size_t(budget))
	return func() { C.mpigo_forget_private(mapping) }
}
