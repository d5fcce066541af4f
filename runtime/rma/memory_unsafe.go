package rma

import "unsafe"

func address(p unsafe.Pointer) int { return int(uintptr(p)) }
