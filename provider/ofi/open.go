package ofi

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// Open loads libfabric and opens an endpoint on the best provider that the settings allow.
func Open(config provider.FabricConfig) (fabric provider.Fabric, err error) {
	defer setVariables(startVariables(config))()
	keepingProcessState(func() {
		var l *library
		l, err = load(config.Settings.Text(provider.FabricLibrary))
		if err == nil {
			fabric, err = openBest(l, config)
		}
	})
	return fabric, err
}

func openBest(l *library, config provider.FabricConfig) (provider.Fabric, error) {
	interfaces, err := provider.ChosenInterfaces(config.Settings)
	if err != nil {
		return nil, err
	}
	wanted := config.Settings.Value(provider.FabricProvider)
	name := strings.TrimSpace(wanted.Text)
	if wanted.Source == "FI_PROVIDER" {
		name = "" // libfabric reads that itself, lists and all
	}
	c := chooser{config, interfaces, provider.Adapters(os.DirFS("/sys"))}
	var first offering // that has failed
	var failure error
	for _, rma := range []bool{true, false} {
		found, free := l.find(name, rma, !config.OneHost)
		defer free()
		for _, o := range c.bestFirst(found) {
			if config.HardwareOnly && o.datagramsOnly() && first.address.IsValid() {
				continue // tcp over the same adapter is faster
			}
			p, err := openSharingReceives(l, o, config)
			if err == nil {
				if o.provider == first.provider && o.domain == first.domain {
					failure = nil
				}
				c.warnOfShortfall(l, o, failure)
				return p, nil
			}
			if failure == nil {
				first, failure = o, fmt.Errorf("%s cannot open %w", l.version(), err)
			}
		}
	}
	if failure != nil {
		return nil, fmt.Errorf("%w; FI_LOG_LEVEL=warn says more", failure)
	}
	return nil, notFound(l, wanted.Source, wanted.Text, config)
}

func notFound(l *library, variable, name string, config provider.FabricConfig) error {
	if config.HardwareOnly {
		return errors.New(l.version() + " has no provider for it, or MPIGO_INTERFACES excludes it")
	}
	others := cmp.Or(l.providers(), "no other")
	if name == "" {
		return fmt.Errorf("%s has no provider for this job's hosts and interfaces; it has %s, and mpigo has shm and tcp", l.version(), others)
	}
	return fmt.Errorf("%s=%s: %s has no such provider for this job's hosts and interfaces; it has %s, and mpigo has shm and tcp",
		variable, name, l.version(), others)
}

// warnOfShortfall says why an offering that has opened is slower than the host's hardware, if it is.
func (c chooser) warnOfShortfall(l *library, o offering, failure error) {
	named := strings.TrimSpace(c.config.Settings.Text(provider.FabricProvider)) != ""
	switch warn := c.config.Warn; {
	case len(c.adapters) == 0 || warn == nil:
	case o.datagramsOnly() && !named:
		warn(l.version() + " can only send datagrams over it; connections need an IP address on its interface")
	case failure != nil:
		warn(failure.Error())
	case !o.hardware() && !named:
		warn(l.version() + " has no provider for it")
	}
}

// startCache keeps registrations where they pin pages; elsewhere they cost next to nothing.
func (p *Provider) startCache() {
	e := p.endpoint
	p.cache = cache{endpoint: e, limit: min(p.config.Settings.Int(provider.FabricCacheLimit), lockedLimit()/4)}
	if !e.rma || !e.hardware() && !e.registerLocal || p.cache.limit == 0 {
		return
	}
	var err error
	p.cache.monitor, err = startMonitor()
	if err != nil {
		p.log.Printf(provider.Warn, "registering each long message anew, since the kernel does not tell of freed memory: %v", err)
	}
}

func newProvider(l *library, o offering, config provider.FabricConfig) (*Provider, error) {
	messageSize := min(config.Settings.Int(provider.FabricEagerLimit)+overhead, o.maxMessage)
	if messageSize < frameAt+provider.MinFrame {
		return nil, fmt.Errorf("%s on %s: messages of %d bytes are too short", o.provider, o.domain, o.maxMessage)
	}
	receives, sends := min(mostReceives, max(o.receives, 1)), min(mostSends, max(o.sends, 2))
	if o.hardware() { // the provider needs most of a small limit for itself
		share := max(lockedLimit()/8/messageSize, 8)
		receives, sends = min(receives, share), min(sends, share)
	}
	mailboxLimit := 0
	if l.wantsMailboxes(o) {
		mailboxLimit = mostMailboxes
		o.widenInjection()
	}
	e, err := l.open(o, config.Size, receives+sends, messageSize)
	if err != nil {
		return nil, err
	}
	e.lastKey = config.Token ^ uint64(config.Rank)
	p := &Provider{endpoint: e, config: config, receives: receives, maxFrame: messageSize - frameAt, links: map[int]*link{},
		exposed: map[uint64][]byte{}, mailboxLimit: mailboxLimit,
		log: provider.NewLog(config.Settings, config.Rank, "ofi"), timeout: provider.Timeout(config.Settings)}
	if err = e.checkLockedLimit(config.Size - 1); err == nil {
		p.address, err = e.name()
	}
	if err == nil {
		p.ticker, err = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	}
	if err != nil {
		e.close()
		return nil, fmt.Errorf("%s on %s: %w", o.provider, o.domain, err)
	}
	p.startCache()
	for i := range receives {
		e.repost(&e.buffers[i])
	}
	for i := len(e.buffers) - 1; i >= receives; i-- {
		p.spare = append(p.spare, &e.buffers[i])
	}
	if p.config.Survives { // an injection that fails names no peer, and crashes ofi_rxm 1.17
		p.endpoint.injectSize = 0
	}
	p.log.Printf(provider.Info, "opened %s, RMA %t, frames of %d bytes, injecting up to %d", p.Describe(), o.rma, p.maxFrame, p.endpoint.injectSize)
	return p, nil
}
