package mpi

import (
	"fmt"
	"runtime"

	"mpigo/provider"
	"mpigo/provider/shm"
	"mpigo/runtime/boot"
	"mpigo/runtime/engine"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/shmem"
	"mpigo/runtime/tool"

	"golang.org/x/sys/unix"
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

// openProviders costs one fence, and a second if the job needs a network.
func (p *Process) openProviders() (err error) {
	n, oneHost := &p.network, !severalHosts(p.place.Hosts)
	if n.process = p; p.config.Provider != nil {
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
	networked := !n.choice.shm || severalHosts(p.place.Hosts)
	if networked && len(n.choice.networks) == 0 {
		return fmt.Errorf("%s: shared memory cannot join the job's hosts; add tcp or ofi, as in MPIGO_PROVIDER=shm,tcp", n.choice.why)
	}
	if err := n.announce(); err != nil {
		return err
	}
	if n.choice.shm {
		err = p.openSharedMemory()
	} else {
		err = p.job.Fence()
	}
	if err == nil {
		err = n.identify()
	}
	if exposed := !oneHost || p.settings.Bool(remoteJobs) || p.hasDistantParent(); err == nil && (networked || exposed) {
		err = n.open(oneHost, exposed)
	}
	return err
}

func (p *Process) openSharedMemory() (err error) {
	neighbours := p.place.Neighbours()
	if p.shared, err = p.shareMemory(neighbours); err == nil {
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

// shareMemory has the first rank of each host make the arena and hand it to the others.
func (p *Process) shareMemory(neighbours []int) (*shmem.Host, error) {
	const key = "arena"
	if neighbours[0] == p.place.Rank {
		invitation, err := shmem.Invite(len(neighbours))
		if err == nil {
			err = p.job.Put(key, invitation.Ticket())
		}
		if err == nil {
			err = p.job.Fence()
		}
		if err != nil {
			return nil, err
		}
		return invitation.Serve()
	}
	if err := p.job.Fence(); err != nil {
		return nil, err
	}
	ticket, err := p.job.Get(neighbours[0], key)
	if err != nil {
		return nil, err
	}
	return shmem.Join(ticket, p.HostRank(p.place.Rank), len(neighbours))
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

func (p *Process) crowded() bool { return p.config.Provider != nil || p.network.onMachine > p.cores() }

// cores returns how many this host's ranks share. A rank may be bound to one, so unless the
// launcher tells the number, its cores count too.
func (p *Process) cores() int {
	if p.place.Cores > 0 {
		return p.place.Cores
	}
	cores := runtime.NumCPU()
	var launchers unix.CPUSet
	if unix.SchedGetaffinity(unix.Getppid(), &launchers) == nil {
		cores = max(cores, launchers.Count())
	}
	return cores
}

// fail ends the job for a fault that no caller could mend.
func (p *Process) fail(err error) {
	tool.Complain("rank %d: %v", p.place.Rank, err)
	p.Abort(1)
}
