package mpi

import (
	"fmt"

	"mpigo/internal/watch"
)

// A Program is the C or Fortran code around a process, as reports on hangs need to know it.
type Program = watch.Program

// EmbedIn says, before the process joins its job, that its calls come from C code.
// The gate's favour is then for those who ask for it.
func (p *Process) EmbedIn(program Program) {
	p.program = program
	p.gate.Share()
}

// A watchedProcess answers the questions of its watch.
type watchedProcess struct{ *Process }

func (p watchedProcess) Initialized() bool { return p.phase.Load() == initialized }

func (p watchedProcess) OneCaller() bool {
	return p.Initialized() && p.level <= ThreadFunneled && !p.Threaded()
}

func (p watchedProcess) Comm(context uint64) watch.Comm {
	if c := p.comms[context]; c != nil {
		return watchedComm{c}
	}
	return nil
}

type watchedComm struct{ *Comm }

// Label names a communicator alike in all its ranks.
func (c watchedComm) Label() string {
	const longestName = 64
	switch {
	case c.Comm == c.process.world || c.Comm == c.process.self:
		return c.name
	case c.name != "":
		return fmt.Sprintf("%.*q", longestName, c.name)
	}
	return fmt.Sprintf("unnamed communicator %04x", c.context>>48)
}
