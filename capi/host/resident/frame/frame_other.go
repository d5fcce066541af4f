//go:build !amd64 && !arm64

package frame

import "unsafe"

// Supported says whether this processor can have a resident.
const Supported = false

// GoroutineOffset is never called here.
func GoroutineOffset() int { panic("no resident") }

// Reside is never called here.
func Reside(serve func(call unsafe.Pointer), park, leave uintptr) { panic("no resident") }
