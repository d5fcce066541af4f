package shmem

import "golang.org/x/sys/cpu"

var (
	haveStringMove = cpu.X86.HasERMS && !dirtiesAfterRead

	// Builds for the race detector overwrite too, so that any machine tests that such bytes are not read again.
	dirtiesAfterRead = cpu.X86.HasAVX2 && (signature()&familyBits == zen3And4 || !storesKeepOrder)

	prefetchesForWrite = cpu.X86.HasAVX2 && signature()&(familyBits|modelBits) == skylakeServer
)

// The processors that copy between cores in a way of their own, as their fields of the signature.
const (
	familyBits, modelBits = 0xff<<20 | 0xf<<8, 0xf<<16 | 0xf<<4

	zen3And4      = 0xa<<20 | 0xf<<8    // AMD's family 19h
	skylakeServer = 6<<8 | 5<<16 | 5<<4 // Intel's family 6, model 55h; Cascade Lake too
)

// signature returns the processor's family, model and stepping, as CPUID's first leaf has them.
func signature() uint32

// dirtyingMove copies n bytes, a line or more, and overwrites a byte in each line of src once that is read.
//
//go:noescape
func dirtyingMove(dst, src *byte, n int)

// prefetchingMove copies n bytes, a line or more, and asks for each line of dst some way ahead. The two must not overlap.
//
//go:noescape
func prefetchingMove(dst, src *byte, n int)

// stringMove is REP MOVSB, whose stores all come before any later one.
//
//go:noescape
func stringMove(dst, src *byte, n int)
