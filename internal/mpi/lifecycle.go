package mpi

import (
	"cmp"
	"time"

	"mpigo/internal/contextid"
	"mpigo/internal/mpierr"
	"mpigo/internal/network"
)

// The phases of the world model.
const (
	fresh int32 = iota
	initialized
	finalized
)

// Init joins the job and makes World and Self. Every thread level is provided as required.
// It is called outside the gate.
func (p *Process) Init(required ThreadLevel) error {
	if err := p.addWorldModel(required); err != nil {
		return err
	}
	p.Enter()
	defer p.Leave()
	all := p.jobGroup()
	if err := all.meet(); err != nil {
		return err
	}
	p.level = required
	p.memoryKinds = supportedMemoryKinds(p.RequestedMemoryKinds())
	p.world, p.self = p.newComm(all, contextid.World), p.newComm(p.selfGroup(), contextid.Self)
	p.world.name, p.self.name = "MPI_COMM_WORLD", "MPI_COMM_SELF"
	if err := p.meetParent(); err != nil {
		return err
	}
	p.phase.Store(initialized)
	return nil
}

func (p *Process) addWorldModel(level ThreadLevel) error {
	p.lifecycle.Lock()
	defer p.lifecycle.Unlock()
	switch p.phase.Load() {
	case initialized:
		return mpierr.Other.New("MPI is already initialised; call MPI_Init once")
	case finalized:
		return mpierr.Other.New("MPI_Init cannot follow MPI_Finalize; sessions can be opened again")
	}
	return p.addUser(level, (*network.Network).Join)
}

// addUser counts in the world model or a session. Each of several may be used by a thread of its
// own, whatever their levels. The lifecycle lock is held.
func (p *Process) addUser(level ThreadLevel, start func(*network.Network) error) error {
	if err := p.join(start); err != nil {
		return err
	}
	if level == ThreadMultiple || p.users.Load() > 0 {
		p.AdmitThreads()
	}
	p.users.Add(1)
	p.network.SetIdle(false)
	return nil
}

// removeUser counts one out. The engine stays, for sessions to come.
func (p *Process) removeUser(mayBeLast bool) error {
	p.lifecycle.Lock()
	defer p.lifecycle.Unlock()
	left := p.users.Add(-1)
	p.network.SetIdle(left == 0)
	if left == 0 && (mayBeLast || p.exiting) {
		return p.signOff()
	}
	return nil
}

func (p *Process) signOff() error {
	if p.engine == nil || p.signedOff {
		return nil
	}
	p.signedOff = true
	if p.checker != nil {
		p.checker.Exiting(false)
	}
	p.watch.ShowFinished()
	p.config.Tracer.Leaving()
	return p.network.Leave()
}

// Finalize ends the world model. It first deletes the attributes of Self and then those of World,
// the newest first, while all of MPI still works. It is collective over World.
func (p *Process) Finalize() error {
	if err := p.CheckInitialized(); err != nil {
		return err
	}
	selfErr := mpierr.On(p.self, p.self.attributes.discard(p.self))
	worldErr := mpierr.On(p.world, p.world.attributes.discard(p.world))
	var mismatch, err error
	p.watch.UnlessReleased(func() {
		p.engine.Drain() // while every peer is sure to be there to take it
		mismatch, err = p.finishCollectives()
		if err == nil {
			err = p.finishCheck()
			p.config.Tracer.Finalizing()
			p.engine.AwaitOffers(p.place.Size) // the barrier has not spoken for other jobs
			p.engine.Flush()
			p.closeAgreements()
			err = p.network.AwaitAllSettled()
		}
	})
	if err != nil {
		return err
	}
	p.phase.Store(finalized)
	return cmp.Or(selfErr, worldErr, mismatch, p.removeUser(true), p.verdict())
}

// Close says that the program is ending and will open no more sessions, so that the launcher can
// be told once MPI is not live. A program that ends MPI with Finalize need not call it.
func (p *Process) Close() error {
	p.lifecycle.Lock()
	defer p.lifecycle.Unlock()
	p.exiting = true
	if p.Live() {
		return nil
	}
	return p.signOff()
}

// FlushAtExit is for a program that exits without Finalize. It sends off what this rank has sent already.
func (p *Process) FlushAtExit() {
	const patience = 2 * time.Second
	if p.checker != nil {
		p.checker.Exiting(true)
	}
	p.engine.SettleWithin(patience)
}

// Initialized reports whether Init has been called.
func (p *Process) Initialized() bool { return p.phase.Load() != fresh }

// Finalized reports whether Finalize has been called.
func (p *Process) Finalized() bool { return p.phase.Load() == finalized }

// Live reports whether MPI may be used: between Init and Finalize, or while a session is open.
func (p *Process) Live() bool { return p.users.Load() > 0 }

// CheckInitialized returns an error unless the process is between Init and Finalize.
func (p *Process) CheckInitialized() error {
	switch p.phase.Load() {
	case fresh:
		return mpierr.Other.New("called before MPI_Init")
	case finalized:
		return mpierr.Other.New("called after MPI_Finalize")
	}
	return nil
}

// Away lets the process make progress by itself until Back; see engine.Engine.Away. An exiting program's buffers may be gone.
func (p *Process) Away() {
	if p.Live() && !p.exiting {
		p.engine.Away()
	}
}

// Back ends what Away began.
func (p *Process) Back() {
	if p.engine != nil {
		p.engine.Back()
	}
}
