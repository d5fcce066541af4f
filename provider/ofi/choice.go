package ofi

import (
	"cmp"
	"slices"
	"strings"

	"mpigo/provider"
)

// overSockets lists the providers that need no fabric hardware, and those that only combine others.
var overSockets = []string{"tcp", "udp", "net", "sockets", "shm", "sm2", "lnx", "ofi_mrail"}

func (o offering) hardware() bool {
	core, _, _ := strings.Cut(o.provider, ";")
	return !slices.Contains(overSockets, core)
}

// datagramsOnly reports whether ofi_rxd makes the hardware reliable, in software and slowly.
func (o offering) datagramsOnly() bool {
	return o.hardware() && strings.HasSuffix(o.provider, ";ofi_rxd")
}

// connectsInSend reports whether the first send to a peer blocks until that answers, and aborts the process if it has exited.
// There a rank greets each peer that it hears from, and waits for that before it exits: a farewell would come too late.
func (o offering) connectsInSend() bool { return o.provider == "psm2" || o.provider == "psm3" }

// safeToClose reports false where closing crashes if a message has just arrived: up to libfabric 2.6,
// ofi_rxm then offers its buffer to a connection that it has freed. Such an endpoint is left for the process's end.
func (o offering) safeToClose() bool { return o.provider != "verbs;ofi_rxm" }

// tier orders kinds of providers. libfabric 1 lists psm3 first, which runs on any card, but slower than the card's own provider.
func (o offering) tier() int {
	switch {
	case !o.hardware():
		return 3
	case o.datagramsOnly():
		return 2
	case o.provider == "psm3":
		return 1
	}
	return 0
}

// family orders kinds of addresses: IPv4, IPv6, and then a fabric's own, which verbs offers but cannot listen at.
func (o offering) family() int { return cmp.Or(o.address.BitLen(), 256) }

// A chooser orders offerings for one rank.
type chooser struct {
	config     provider.FabricConfig
	interfaces provider.Interfaces
	adapters   []provider.Adapter
}

// bestFirst keeps libfabric's order of providers within a tier, and orders each one's interfaces.
func (c chooser) bestFirst(found []offering) []offering {
	var providers []string
	for _, o := range found {
		providers = append(providers, o.provider)
	}
	someNamed := slices.ContainsFunc(found, func(o offering) bool { named, _ := c.judge(o); return named })
	found = slices.DeleteFunc(found, func(o offering) bool {
		if !o.hardware() {
			return c.config.HardwareOnly || c.place(o) < 0
		}
		named, excluded := c.judge(o)
		return excluded || someNamed && !named
	})
	slices.SortStableFunc(found, func(a, b offering) int {
		return cmp.Or(a.tier()-b.tier(), slices.Index(providers, a.provider)-slices.Index(providers, b.provider),
			c.place(a)-c.place(b), a.family()-b.family())
	})
	c.preferOwnAdapter(found, someNamed)
	return found
}

func (c chooser) adapterOf(o offering) (a provider.Adapter, found bool) {
	at := slices.IndexFunc(c.adapters, func(a provider.Adapter) bool { return a.Serves(o.domain) })
	if at < 0 || !o.hardware() {
		return provider.Adapter{Name: o.domain}, false
	}
	return c.adapters[at], true
}

func (c chooser) judge(o offering) (named, excluded bool) {
	if !o.hardware() {
		return false, false
	}
	adapter, _ := c.adapterOf(o)
	return c.interfaces.Match(adapter, o.address)
}

// place ranks an interface of a provider over sockets; -1 is never. A job on one host stays on loopback, and any other job off it.
func (c chooser) place(o offering) int {
	switch rank := c.interfaces.Rank(o.domain, o.address); {
	case !o.address.IsValid() || o.hardware():
		return 0
	case o.address.Is6() && o.address.IsLinkLocalUnicast():
		return -1
	case c.config.OneHost && o.address.IsLoopback():
		return 0
	case c.config.OneHost || rank < 0:
		return -1
	case o.address.IsLoopback():
		return 1 << 20
	case provider.HostOnly(o.domain):
		return 2*rank + 1
	default:
		return 2 * rank
	}
}

// preferOwnAdapter moves to the front this rank's adapter, among those on which the best offering's kind can be had.
func (c chooser) preferOwnAdapter(found []offering, named bool) {
	var adapters []provider.Adapter
	first := map[string]int{}
	for i, o := range found {
		a, known := c.adapterOf(o)
		if _, seen := first[a.Name]; known && !seen && o.provider == found[0].provider && o.family() == found[0].family() {
			adapters = append(adapters, a)
			first[a.Name] = i
		}
	}
	if len(adapters) == 0 {
		return
	}
	if !named {
		adapters = provider.Fastest(adapters)
	}
	at := first[provider.AssignAdapter(adapters, c.config.CPUs).Name]
	own := found[at]
	copy(found[1:], found[:at])
	found[0] = own
}
