package mpi

import (
	"mpigo/internal/boot"
	"mpigo/internal/mpierr"
	"mpigo/internal/names"
	"mpigo/internal/network"
	"mpigo/internal/port"
	"mpigo/internal/spawn"
	"mpigo/internal/survival"
	"mpigo/internal/tool"
	"mpigo/internal/watch"
)

// join connects the process to its launcher, once, and has start open the ways to its peers. The lifecycle lock is held.
func (p *Process) join(start func(*network.Network) error) (err error) {
	if p.engine != nil {
		return nil
	}
	p.job = p.config.Job
	if p.job == nil {
		p.job, err = boot.Join(p.config.Environ(), p.settings, p.config.JoinPMIx)
		if err != nil {
			return mpierr.Other.New("%w", err)
		}
	}
	p.place = p.job.Place()
	if p.settingsErr != nil {
		return p.settingsErr
	}
	if p.place.Rank == 0 {
		for _, warning := range p.settings.Warnings() {
			tool.Complain("%s", warning)
		}
	}
	n, err := network.New(network.Config{
		Job: p.job, Settings: p.settings, Gate: &p.gate, ABI: p.config.ABI, Provider: p.config.Provider, Sleeper: p.config.Sleeper,
		OpenFabric: p.config.OpenFabric, DistantParent: spawn.HasDistantParent(p.job), Fatal: p.fail,
		Exit: func() { p.config.Exit(1) }, ExpectSIGUSR1: p.config.ExpectSIGUSR1,
	})
	if err == nil {
		err = p.startChecker(n)
	}
	if err == nil {
		err = start(n)
	}
	if err != nil {
		return mpierr.Other.New("%w", err)
	}
	p.network, p.engine, p.place = n, n.Engine, n.Place
	p.ports, p.names = port.New(n), names.New(n)
	p.survival = survival.Start(p.engine, survivingComms{p})
	p.watch = watch.Start(watchedProcess{p}, p.program, n, p.settings)
	if p.checker != nil {
		p.watch.WatchHolds(p.checker)
	}
	p.attachObservers()
	return p.config.Tracer.Joined(p)
}

// meet returns when the members of a group can be reached. After Init they all can.
func (g *Group) meet() error {
	p := g.process
	if err := p.network.Meet(g.peers); err != nil {
		return mpierr.Other.New("%w", err)
	}
	if p.collState != nil {
		p.updateCollState()
	}
	return nil
}

// HostRank returns the number that a peer has among this host's ranks, or -1 if it is not one.
func (p *Process) HostRank(peer int) int { return p.network.HostRank(peer) }

// fail ends the job for a fault that no caller could mend.
func (p *Process) fail(err error) {
	tool.Complain("rank %d: %v", p.place.Rank, err)
	p.Abort(1)
}
