package bind

import "unsafe"

// sliceAt views the caller's memory as so many of T.
func sliceAt[T any](address word, length int) []T { return unsafe.Slice(at[T](address), length) }
