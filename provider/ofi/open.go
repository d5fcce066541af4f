package ofi

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// Open loads libfabric and opens an endpoint on the best provider that the settings allow.
func Open(config provider.FabricConfig) (fabric provider.Fabric, err error) {
	defer widenTCPBuffers(config)()
	undisturbed(func() {
		var l *library
		if l, err = load(config.Settings.Text(provider.FabricLibrary)); err == nil {
			fabric, err = openBest(l, config)
		}
	})
	return fabric, err
}

// widenTCPBuffers has libfabric 1, which runs tcp under ofi_rxm, take a whole frame in one buffer unless
// the user has chosen a size; cut in two, a frame takes twice as long. It returns how to put the environment back.
func widenTCPBuffers(config provider.FabricConfig) (undo func()) {
	const variable = "FI_OFI_RXM_BUFFER_SIZE"
	if _, chosen := os.LookupEnv(variable); chosen || !strings.HasPrefix(config.Settings.Text(provider.FabricProvider), "tcp") {
		return func() {}
	}
	os.Setenv(variable, strconv.Itoa(config.Settings.Int(provider.FabricEagerLimit)+overhead))
	return func() { os.Unsetenv(variable) }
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
	var failures []error
	for _, rma := range []bool{true, false} {
		found, free := l.find(name, rma, !config.OneHost)
		defer free()
		for _, o := range bestFirst(found, config, interfaces) {
			p, err := newProvider(l, o, config)
			if err == nil {
				return p, nil
			}
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		return nil, fmt.Errorf("%s cannot open an endpoint: %w; FI_LOG_LEVEL=warn says more", l.version(), failures[0])
	}
	return nil, notFound(l, wanted.Source, wanted.Text, config)
}

func notFound(l *library, variable, name string, config provider.FabricConfig) error {
	if config.HardwareOnly {
		return errors.New(l.version() + " finds no fabric hardware")
	}
	others := cmp.Or(l.providers(), "no other")
	if name == "" {
		return fmt.Errorf("%s has no provider for this job's hosts and interfaces; it has %s, and mpigo has shm and tcp", l.version(), others)
	}
	return fmt.Errorf("%s=%s: %s has no such provider for this job's hosts and interfaces; it has %s, and mpigo has shm and tcp",
		variable, name, l.version(), others)
}

// overSockets lists the providers that need no fabric hardware, and those that only combine others.
var overSockets = []string{"tcp", "udp", "net", "sockets", "shm", "sm2", "lnx", "ofi_mrail"}

// bestFirst keeps libfabric's order of providers, and orders each one's interfaces.
func bestFirst(found []offering, config provider.FabricConfig, interfaces provider.Interfaces) []offering {
	var providers []string
	for _, o := range found {
		providers = append(providers, o.provider)
	}
	soft := func(o offering) bool {
		core, _, _ := strings.Cut(o.provider, ";")
		return slices.Contains(overSockets, core)
	}
	// A job on one host stays on loopback, and any other job off it.
	place := func(o offering) int {
		switch rank := interfaces.Rank(o.domain, o.address); {
		case !o.address.IsValid() || !soft(o):
			return 0
		case o.address.Is6() && o.address.IsLinkLocalUnicast():
			return -1
		case config.OneHost && o.address.IsLoopback():
			return 0
		case config.OneHost || rank < 0:
			return -1
		case o.address.IsLoopback():
			return 1 << 20
		case provider.HostOnly(o.domain):
			return 2*rank + 1
		default:
			return 2 * rank
		}
	}
	found = slices.DeleteFunc(found, func(o offering) bool { return place(o) < 0 || config.HardwareOnly && soft(o) })
	slices.SortStableFunc(found, func(a, b offering) int {
		return cmp.Or(slices.Index(providers, a.provider)-slices.Index(providers, b.provider), place(a)-place(b),
			a.address.BitLen()-b.address.BitLen())
	})
	return found
}

func newProvider(l *library, o offering, config provider.FabricConfig) (*Provider, error) {
	messageSize := min(config.Settings.Int(provider.FabricEagerLimit)+overhead, o.maxMessage)
	if messageSize < frameAt+provider.MinFrame {
		return nil, fmt.Errorf("%s on %s: messages of %d bytes are too short", o.provider, o.domain, o.maxMessage)
	}
	receives, sends := min(mostReceives, max(o.receives, 1)), min(mostSends, max(o.sends, 2))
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
	if p.address, err = e.name(); err == nil {
		p.ticker, err = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	}
	if err != nil {
		e.close()
		return nil, fmt.Errorf("%s on %s: %w", o.provider, o.domain, err)
	}
	for i := range receives {
		e.repost(&e.buffers[i])
	}
	for i := len(e.buffers) - 1; i >= receives; i-- {
		p.spare = append(p.spare, &e.buffers[i])
	}
	p.log.Printf(provider.Info, "opened %s, RMA %t, frames of %d bytes, injecting up to %d", p.Describe(), o.rma, p.maxFrame, o.injectSize)
	return p, nil
}
