//go:build amd64 || arm64

// Package frame has the resident's Go assembly, which may not share a package with cgo.
package frame

import "unsafe"

// Supported says whether this processor can have a resident.
const Supported = true

// GoroutineOffset returns where Go keeps a thread's goroutine, as an offset from the thread pointer.
// It is right only in a shared library.
func GoroutineOffset() int

// Reside calls park. Each time it is entered with a call, it serves that and jumps to leave.
// Entered with none, it returns.
func Reside(serve func(call unsafe.Pointer), park, leave uintptr)
