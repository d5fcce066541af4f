package mpi

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mpigo/provider"
	"mpigo/runtime/tool"
)

// Under fabricKey a rank publishes its fabric's address, or noFabric; after shortfallMark if it has hardware that goes unused.
const (
	noFabric      = "none"
	shortfallMark = "!"
)

func (n *network) wantsFabric() bool {
	return len(n.choice.networks) > 0 && n.choice.networks[0] == "ofi" && (!n.choice.shm || severalHosts(n.process.place.Hosts))
}

// openFabric publishes the fabric's address, or that this rank falls back on TCP.
func (n *network) openFabric(oneHost bool) (err error) {
	p, adapters := n.process, adapterNames()
	reason, address, instead := "", noFabric, "tcp"
	switch {
	case p.config.OpenFabric == nil:
		err = errors.New("this Go program was built without provider ofi; there are shm and tcp")
	case n.choice.hardwareOnly && len(adapters) == 0:
		err = errors.New("this host has no fabric hardware")
	default:
		n.fabric, err = p.config.OpenFabric(provider.FabricConfig{
			Rank: p.place.Rank, Size: p.place.Size, Settings: p.settings, Token: n.identity.token, Job: n.identity.job,
			CPUs: n.census.CPUs(), OneHost: oneHost, HardwareOnly: n.choice.hardwareOnly,
			Address: func(peer int) (string, error) { address, _, err := n.fabricOf(peer); return address, err },
			Host:    func(peer int) string { card, _ := n.Card(peer); return card.HostName },
			Probe:   n.stream.Probe, Excused: p.excused, Warn: func(why string) { reason = why },
		})
	}
	switch {
	case err == nil:
		address, instead = n.fabric.Address(), n.fabric.Describe()
	case len(n.choice.networks) == 1:
		return err
	default:
		n.fabric, reason = nil, err.Error()
		provider.NewLog(p.settings, p.place.Rank, "ofi").Printf(provider.Info, "using tcp instead: %v", err)
	}
	if reason != "" && len(adapters) > 0 {
		n.shortfall = fmt.Sprintf("there is fabric hardware (%s), but messages go through %s: %s", strings.Join(adapters, ", "), instead, reason)
		address = shortfallMark + address
	}
	return p.job.Put(fabricKey, address)
}

func (n *network) setIdle(idle bool) {
	if n.fabric != nil {
		n.fabric.SetIdle(idle)
	}
}

func (n *network) fabricOf(rank int) (address string, fallsShort bool, err error) {
	text, err := n.process.job.Get(rank, fabricKey)
	address, fallsShort = strings.CutPrefix(text, shortfallMark)
	return address, fallsShort, err
}

// watchNextHost is for a job on a fabric, which cannot tell a busy peer from a vanished host.
// The kernel can, so idle TCP connections join the hosts in a ring.
func (n *network) watchNextHost() error {
	place := n.process.place
	if place.Rank != place.Neighbours()[0] {
		return nil
	}
	firsts, seen := []int{}, map[int]bool{}
	for rank, host := range place.Hosts {
		if !seen[host] {
			firsts, seen[host] = append(firsts, rank), true
		}
	}
	return n.stream.Watch(firsts[(slices.Index(firsts, place.Rank)+1)%len(firsts)])
}

// route returns the provider for a peer that shared memory does not reach. Both ends choose alike.
func (n *network) route(peer int) (provider.Provider, error) {
	if n.fabric == nil || peer >= n.process.place.Size {
		return n.stream, nil
	}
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
func (n *network) warnOfUnusedHardware() {
	place := n.process.place
	if n.shortfall == "" && place.Rank != place.Neighbours()[0] {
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

func (n *network) sharesFabric(address string) bool {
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
