package mpi

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/provider"
	"mpigo/provider/tcp"
	"mpigo/runtime/tool"
)

var remoteJobs = tool.Declare(tool.Setting{
	Name: "REMOTE_JOBS", Kind: tool.Boolean, Default: "0", Verbosity: tool.UserDetail,
	Help: "Let jobs on other hosts connect to this one although it runs on one host, and so would open no network port.",
})

// The keys under which ranks publish how they are reached.
const (
	identityKey = "identity" // of rank 0
	cardKey     = "card"
	fabricKey   = "fabric"
)

// A network is all that a process knows of ways out of its host's shared memory.
type network struct {
	process *Process
	choice  choice
	// onMachine counts the ranks on this real host, whatever hosts are faked.
	onMachine int

	identity  identity
	stream    *tcp.Provider // nil until it is needed
	fabric    provider.Fabric
	published bool             // all ranks have put their cards
	cards     map[int]tcp.Card // those that have been fetched

	strangers    []*stranger
	numbers      map[tcp.ID]int // the strangers' peer numbers
	foreignHosts map[foreignHost]int
}

// An identity sets a job apart from all others.
type identity struct {
	job    uint64
	secret tcp.Secret
	token  uint64
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	for {
		if _, err := unix.Getrandom(b, 0); err == nil {
			return b
		} else if err != unix.EINTR {
			panic(err)
		}
	}
}

// announce has rank 0 draw the job's identity, which the others can read after the next fence.
func (n *network) announce() error {
	if n.process.place.Rank != 0 {
		return nil
	}
	return n.process.job.Put(identityKey, string(randomBytes(32)))
}

func (n *network) identify() error {
	text, err := n.process.job.Get(0, identityKey)
	if err != nil || len(text) != 32 {
		return errors.Join(errors.New("the launcher has lost the job's secret"), err)
	}
	b := []byte(text)
	n.identity = identity{binary.LittleEndian.Uint64(b), tcp.Secret(b[8:24]), binary.LittleEndian.Uint64(b[24:])}
	return nil
}

// open opens the chosen networks and publishes their addresses. It is collective over the job.
// TCP is opened even beside a fabric: other jobs call through it, and so do ranks that lack the fabric.
func (n *network) open(oneHost, exposed bool) error {
	p := n.process
	if err := n.openStream(); err != nil {
		return err
	}
	if err := n.listen(exposed); err != nil {
		return err
	}
	if err := p.job.Put(cardKey, string(n.stream.Card().Append(nil))); err != nil {
		return err
	}
	if n.wantsFabric() {
		if err := n.openFabric(oneHost); err != nil {
			return err
		}
	}
	if n.fabric != nil {
		p.providers = append(p.providers, n.fabric)
	}
	if n.fabric == nil || len(n.choice.networks) > 1 {
		n.poll()
	}
	n.published = true
	if err := p.job.Fence(); err != nil || n.fabric == nil || oneHost {
		return err
	}
	return n.watchNextHost()
}

// listen opens a network port only if other hosts have to reach this job.
func (n *network) listen(exposed bool) error {
	switch {
	case exposed:
		return n.stream.ListenOnNetwork()
	case slices.Contains(n.choice.networks, "tcp"):
		return n.stream.ListenOnLoopback()
	}
	return nil
}

func (n *network) openStream() (err error) {
	if n.stream == nil {
		n.cards, n.numbers, n.foreignHosts = map[int]tcp.Card{}, map[tcp.ID]int{}, map[foreignHost]int{}
		n.stream, err = tcp.New(tcp.Config{ID: n.idOf(n.process.place.Rank), Secret: n.identity.secret, Directory: n, Settings: n.process.settings})
	}
	return err
}

// poll has the engine poll the stream provider from now on.
func (n *network) poll() {
	p := n.process
	if slices.Contains(p.providers, provider.Provider(n.stream)) {
		return
	}
	if p.providers = append(p.providers, n.stream); p.engine != nil {
		p.engine.AddProvider(n.stream)
	}
}

func (n *network) wantsFabric() bool {
	return len(n.choice.networks) > 0 && n.choice.networks[0] == "ofi" && (!n.choice.shm || severalHosts(n.process.place.Hosts))
}

// openFabric publishes the fabric's address, or "none" if this rank falls back on TCP.
func (n *network) openFabric(oneHost bool) (err error) {
	p := n.process
	switch {
	case p.config.OpenFabric == nil:
		err = errors.New("this Go program was built without provider ofi; there are shm and tcp")
	case n.choice.hardwareOnly && len(fabricDevices()) == 0:
		err = errors.New("this host has no fabric hardware")
	default:
		n.fabric, err = p.config.OpenFabric(provider.FabricConfig{
			Rank: p.place.Rank, Size: p.place.Size, Settings: p.settings, Token: n.identity.token,
			OneHost: oneHost, HardwareOnly: n.choice.hardwareOnly,
			Address: func(peer int) (string, error) { return p.job.Get(peer, fabricKey) },
			Host:    func(peer int) string { card, _ := n.Card(peer); return card.HostName },
		})
	}
	switch {
	case err == nil:
		return p.job.Put(fabricKey, n.fabric.Address())
	case len(n.choice.networks) == 1:
		return err
	}
	n.fabric = nil
	provider.NewLog(p.settings, p.place.Rank, "ofi").Printf(provider.Info, "using tcp instead: %v", err)
	return p.job.Put(fabricKey, "none")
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
	n.poll()
	return n.stream.Watch(firsts[(slices.Index(firsts, place.Rank)+1)%len(firsts)])
}

// route returns the provider for a peer that shared memory does not reach. Both ends choose alike.
func (n *network) route(peer int) (provider.Provider, error) {
	if n.fabric == nil || peer >= n.process.place.Size {
		return n.stream, nil
	}
	address, err := n.process.job.Get(peer, fabricKey)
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

// Card says how to reach a peer through a stream.
func (n *network) Card(peer int) (tcp.Card, error) {
	switch card, fetched := n.cards[peer]; {
	case fetched:
		return card, nil
	case n.stranger(peer) != nil:
		return n.stranger(peer).card, nil
	case peer == n.process.place.Rank && n.stream != nil:
		return n.stream.Card(), nil
	case !n.published:
		return tcp.LocalCard(n.idOf(peer), n.identity.secret), nil
	}
	text, err := n.process.job.Get(peer, cardKey)
	if err != nil {
		return tcp.Card{}, err
	}
	card, _, err := tcp.CutCard([]byte(text))
	if err == nil {
		n.cards[peer] = card
	}
	return card, err
}

// Transports describes the providers that this process has open, for the banner.
// Internal: for mpigo's own packages.
func (p *Process) Transports() string {
	var texts []string
	for _, open := range p.providers {
		if network, ok := open.(provider.Network); ok {
			texts = append(texts, network.Describe())
		} else {
			texts = append(texts, open.Name())
		}
	}
	return strings.Join(texts, ", ")
}
