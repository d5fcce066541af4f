package check

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"mpigo/internal/check/span"
	"mpigo/internal/datatype"
)

func addressOf(b datatype.Buffer) int { return int(uintptr(b.Base)) }

func footprintOf(b datatype.Buffer) span.Footprint { return span.Of(addressOf(b), b.Count, b.Type) }

// pointerAt reads a pointer variable of the program's.
func pointerAt(address int) int { return *(*int)(unsafe.Add(nil, address)) }

// isMapped asks the kernel, since touching the memory could start a handler of the program's.
func isMapped(s span.Span) bool {
	start := s.Low &^ (os.Getpagesize() - 1)
	_, _, errno := unix.Syscall(unix.SYS_MSYNC, uintptr(start), uintptr(s.High-start), unix.MS_ASYNC)
	return errno != unix.ENOMEM
}
