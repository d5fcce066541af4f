package shmem

import "golang.org/x/sys/cpu"

var (
	haveStringMove = cpu.X86.HasERMS && !spending

	// Builds for the race detector spend too, so that any machine tests that spent bytes are not read again.
	spending = cpu.X86.HasAVX2 && (isGenoa() || !storesKeepOrder)
)

// isGenoa reports whether this is an AMD EPYC of the fourth generation: family 19h, models 10h to 1Fh.
func isGenoa() bool {
	const extendedFamilyAndModel, baseFamily = 0xfff << 16, 0xf << 8
	return signature()&(extendedFamilyAndModel|baseFamily) == 0xa1<<16|baseFamily
}

// signature returns the processor's family, model and stepping, as CPUID's first leaf has them.
func signature() uint32

// spendingMove copies n bytes, a line or more, and overwrites a byte in each line of src once that is read.
//
//go:noescape
func spendingMove(dst, src *byte, n int)

// stringMove is REP MOVSB, whose stores all come before any later one.
//
//go:noescape
func stringMove(dst, src *byte, n int)
