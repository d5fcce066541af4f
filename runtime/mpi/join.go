package mpi

import (
	"cmp"
	"fmt"

	"mpigo/provider"
	"mpigo/provider/shm"
	"mpigo/runtime/boot"
	"mpigo/runtime/engine"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/shmem"
	"mpigo/runtime/tool"
)

// join connects the process to its launcher and its peers, once. The lifecycle lock is held.
func (p *Process) join() (err error) {
	if p.engine != nil {
		return nil
	}
	if p.job = p.config.Job; p.job == nil {
		if p.job, err = boot.Join(p.config.Environ(), p.settings, p.config.JoinPMIx); err != nil {
			return mpierr.Other.New("%w", err)
		}
	}
	if p.place = p.job.Place(); p.settingsErr != nil {
		return p.settingsErr
	}
	if p.place.Rank == 0 {
		for _, warning := range p.settings.Warnings() {
			tool.Complain("%s", warning)
		}
	}
	p.offerBannerRow()
	if err := p.openProviders(); err != nil {
		return mpierr.Other.New("%w", err)
	}
	p.printBanner()
	config := engine.Config{
		Rank: p.place.Rank, Size: p.place.Size, Settings: p.settings, Gate: &p.gate,
		Providers: p.providers, Route: p.route, Sleeper: p.config.Sleeper, Crowded: p.crowded(), Fatal: p.fail,
	}
	if config.Crowded && p.shared != nil {
		if spreader := p.shared.NewSpreader(p.cores()); spreader != nil {
			config.OnHandoff = spreader.NoteHandoff
		}
	}
	if p.engine, err = engine.New(config); err == nil {
		p.servePorts()
		p.startWatch()
		p.attachObservers()
		err = p.config.Tracer.Joined(p)
	}
	return err
}

// openProviders costs two fences, and a third if the job needs a network.
func (p *Process) openProviders() (err error) {
	n, oneMachine := &p.network, !severalHosts(p.place.Hosts)
	n.process = p
	if p.config.Provider != nil {
		p.providers = []provider.Provider{p.config.Provider}
		return nil
	}
	n.onMachine = len(p.place.Neighbours())
	if n.choice, err = choose(p.settings); err != nil {
		return err
	}
	if p.place.Hosts, err = withFakeHosts(p.place.Hosts, p.settings); err != nil {
		return err
	}
	launched := len(p.place.Neighbours())
	if err := p.meetNeighbours(); err != nil {
		return err
	}
	oneHost := oneMachine && len(p.place.Neighbours()) == launched
	networked := !n.choice.shm || severalHosts(p.place.Hosts)
	if networked && len(n.choice.networks) == 0 {
		return fmt.Errorf("%s: shared memory cannot join the job's hosts or containers; add tcp or ofi, as in MPIGO_PROVIDER=shm,tcp", n.choice.why)
	}
	exposed := !oneHost || p.settings.Bool(remoteJobs) || p.hasDistantParent()
	if !networked && !exposed {
		return nil
	}
	return n.open(oneHost, exposed)
}

// meetNeighbours finds the ranks that this one can share memory with. The first of them makes the arena and hands it to the others.
func (p *Process) meetNeighbours() (err error) {
	n := &p.network
	if n.census, err = boot.StartCensus(p.job, &p.place); err != nil {
		return err
	}
	var invitation *shmem.Invitation
	invite := func() (err error) {
		if neighbours := p.place.Neighbours(); n.choice.shm && neighbours[0] == p.place.Rank {
			if invitation, err = shmem.Invite(len(neighbours)); err == nil {
				err = p.job.Put(arenaKey, invitation.Ticket())
			}
		}
		return err
	}
	if err := inOrder(n.announce, p.job.Fence, n.census.Count, invite, p.job.Fence, n.census.Read); err != nil {
		return err
	}
	if n.choice.shm {
		if err := p.openSharedMemory(invitation); err != nil {
			return err
		}
	}
	return n.identify()
}

// inOrder takes steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// openSharedMemory is given the invitation in the rank that has made it.
func (p *Process) openSharedMemory(invitation *shmem.Invitation) (err error) {
	neighbours := p.place.Neighbours()
	if invitation != nil {
		p.shared, err = invitation.Serve()
	} else {
		var ticket string
		if ticket, err = p.job.Get(neighbours[0], arenaKey); err == nil {
			p.shared, err = shmem.Join(ticket, p.HostRank(p.place.Rank), len(neighbours))
		}
	}
	if err == nil {
		p.providers = []provider.Provider{shm.New(p.shared, neighbours, p.settings, p.crowded())}
	}
	return err
}

func (p *Process) route(peer int) (provider.Provider, error) {
	if p.config.Provider != nil || p.shared != nil && p.HostRank(peer) >= 0 {
		return p.providers[0], nil
	}
	return p.network.route(peer)
}

// HostRank returns the number that a peer has among this host's ranks, or -1 if it is not one.
// Internal: for mpigo's own packages.
func (p *Process) HostRank(peer int) int {
	if p.hostRanks == nil {
		p.hostRanks = make(map[int]int)
		for number, rank := range p.place.Neighbours() {
			p.hostRanks[rank] = number
		}
	}
	if number, ok := p.hostRanks[peer]; ok {
		return number
	}
	return -1
}

func (p *Process) crowded() bool {
	switch {
	case p.config.Provider != nil:
		return true
	case p.place.Cores > 0:
		return p.network.onMachine > p.place.Cores
	}
	return p.network.census.Crowded()
}

// cores returns how many this host's ranks share.
func (p *Process) cores() int { return cmp.Or(p.place.Cores, p.network.census.Cores()) }

// fail ends the job for a fault that no caller could mend.
func (p *Process) fail(err error) {
	tool.Complain("rank %d: %v", p.place.Rank, err)
	p.Abort(1)
}
