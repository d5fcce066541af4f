package mpi

import "mpigo/internal/shmem"

// A forkingProgram is a Program that can fork, which Go code cannot.
type forkingProgram interface {
	// KeepPrivate has a forked child get its own copy of a shared mapping of a file, until forget is called.
	KeepPrivate(memory []byte, fd int, offset int64, ranksOnHost int) (forget func())
}

// KeepPrivate keeps a region of shared memory that the program takes for its own from being
// shared with a forked child, until forget is called.
func (p *Process) KeepPrivate(r shmem.Region) (forget func()) {
	program, forks := p.program.(forkingProgram)
	if !forks {
		return func() {}
	}
	return program.KeepPrivate(r.Bytes, p.Shared().Descriptor(), r.Offset, p.Shared().Ranks())
}
