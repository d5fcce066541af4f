package shmem

import "unsafe"

// Prefetch starts to fetch this many cache lines for reading, and does not wait. It never faults.
//
//go:noescape
func Prefetch(from unsafe.Pointer, lines int)

// PrefetchForWriting is Prefetch, and takes the lines from other cores.
//
//go:noescape
func PrefetchForWriting(from unsafe.Pointer, lines int)

// Pause is one turn of a spin loop. It leaves the core to its other hardware thread for some tens of nanoseconds.
func Pause()
