package network

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mpigo/internal/engine"
	"mpigo/internal/tool"
	"mpigo/provider"
)

// Under fabricKey a rank publishes its fabric's address, or noFabric; after shortfallMark if it has hardware that goes unused.
const (
	fabricKey     = "fabric"
	noFabric      = "none"
	shortfallMark = "!"
)

// offerFabric publishes the fabric's address, or that this rank does without.
func (n *Network) offerFabric(wanted bool) (err error) {
	n.wantedFabric = wanted
	if !wanted {
		return n.config.Job.Put(fabricKey, noFabric)
	}
	adapters := adapterNames()
	reason, address, instead := "", noFabric, "tcp"
	switch {
	case n.config.OpenFabric == nil:
		err = errors.New("this Go program was built without provider ofi; there are shm and tcp")
	case n.choice.hardwareOnly && len(adapters) == 0:
		err = errors.New("this host has no fabric hardware")
	default:
		n.fabric, err = n.config.OpenFabric(provider.FabricConfig{
			Rank: n.Place.Rank, Size: n.Place.Size, Settings: n.config.Settings, Token: n.identity.token, Job: n.identity.job,
			CPUs:    n.census.CPUs()[:slices.Index(n.onMachine, n.Place.Rank)+1],
			OneHost: len(n.onMachine) == n.Place.Size && !n.hasContainers(), HardwareOnly: n.choice.hardwareOnly, Survives: n.survives,
			PeersAttend: n.config.Settings.Bool(engine.BackgroundProgress),
			Address:     func(peer int) (string, error) { address, _, err := n.fabricOf(peer); return address, err },
			Host:        func(peer int) string { card, _ := n.Card(peer); return card.HostName },
			Probe:       n.stream.Probe, Warn: func(why string) { reason = why },
		})
	}
	switch {
	case err == nil:
		address, instead = n.fabric.Address(), n.fabric.Describe()
		n.providers = append(n.providers, n.fabric)
		n.sharedFabric.Store(&n.fabric)
	case len(n.choice.networks) == 1:
		return err
	default:
		n.fabric, reason = nil, err.Error()
		provider.NewLog(n.config.Settings, n.Place.Rank, "ofi").Printf(provider.Info, "using tcp instead: %v", err)
	}
	if reason != "" && len(adapters) > 0 {
		n.shortfall = fmt.Sprintf("there is fabric hardware (%s), but messages go through %s: %s", strings.Join(adapters, ", "), instead, reason)
		address = shortfallMark + address
	}
	return n.config.Job.Put(fabricKey, address)
}

// AwaitAllSettled follows the flush in MPI_Finalize. Where a peer's exit could crash some rank, none
// leaves until all have their last messages. The launcher says when that is, since any message would be a last one too.
func (n *Network) AwaitAllSettled() error {
	if !n.wantedFabric || n.Engine.Survives() { // a fence would wait for the dead
		return nil
	}
	if address, _, err := n.fabricOf(0); err != nil || !provider.CrashesOnHangUp(address) {
		return err
	}
	fenced := make(chan error, 1)
	go func() { fenced <- n.config.Job.Fence() }()
	for len(fenced) == 0 {
		if !n.Engine.Progress() {
			time.Sleep(time.Millisecond)
		}
	}
	return <-fenced
}

// SetIdle says whether the process has left MPI for now. Any thread may call it.
func (n *Network) SetIdle(idle bool) {
	if fabric := n.sharedFabric.Load(); fabric != nil {
		(*fabric).SetIdle(idle)
	}
}

func (n *Network) fabricOf(rank int) (address string, fallsShort bool, err error) {
	text, err := n.config.Job.Get(rank, fabricKey)
	address, fallsShort = strings.CutPrefix(text, shortfallMark)
	return address, fallsShort, err
}

// watchNextHost is for a job on a fabric, which cannot tell a busy peer from a vanished host.
// The kernel can, so idle TCP connections join the hosts in a ring.
func (n *Network) watchNextHost() error {
	firsts := n.firstsOfHosts()
	own := slices.Index(firsts, n.Place.Rank)
	if own < 0 {
		return nil
	}
	return n.stream.Watch(firsts[(own+1)%len(firsts)])
}

func (n *Network) firstsOfHosts() (firsts []int) {
	seen := map[int]bool{}
	for rank := range n.Place.Size {
		if host := n.Host(rank); !seen[host] {
			firsts = append(firsts, rank)
			seen[host] = true
		}
	}
	return firsts
}

// routeBesideFabric returns the fabric if the rank is on it too.
func (n *Network) routeBesideFabric(peer int) (provider.Provider, error) {
	address, _, err := n.fabricOf(peer)
	switch {
	case err != nil:
		return nil, err
	case n.fabric.Reaches(address):
		return n.fabric, nil
	case len(n.choice.networks) == 1:
		return nil, fmt.Errorf("it does not use %s as this rank does; give all ranks one FI_PROVIDER and MPIGO_OFI_EAGER_LIMIT", n.fabric.Describe())
	}
	return n.stream, nil
}

// warnOfUnusedHardware speaks once for a job whose hosts are alike: a rank keeps quiet if rank 0,
// or the rank before it, is in the same plight.
func (n *Network) warnOfUnusedHardware() {
	place := n.Place
	if n.shortfall == "" && !slices.Contains(n.firstsOfHosts(), place.Rank) {
		return
	}
	reason := n.shortfall
	if place.Rank > 0 {
		first, firstFallsShort, _ := n.fabricOf(0)
		before, beforeFallsShort, _ := n.fabricOf(place.Rank - 1)
		switch {
		case firstFallsShort || beforeFallsShort:
			return
		case reason == "" && len(n.choice.networks) > 1 && !n.sharesFabric(first) && !n.sharesFabric(before):
			reason = "its fabric is not of the kind that rank 0 has, or one of them has none; so tcp joins them"
		}
	}
	if reason != "" {
		tool.Complain("rank %d on host %s: %s. MPIGO_PROVIDER=shm,tcp does without the fabric and this warning", place.Rank, n.stream.Card().HostName, reason)
	}
}

func (n *Network) sharesFabric(address string) bool {
	if n.fabric == nil {
		return address == noFabric
	}
	return n.fabric.Reaches(address)
}

func adapterNames() (names []string) {
	for _, adapter := range provider.Adapters(os.DirFS("/sys")) {
		names = append(names, adapter.String())
	}
	return names
}
