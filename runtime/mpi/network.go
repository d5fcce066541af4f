package mpi

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/provider"
	"mpigo/provider/tcp"
	"mpigo/runtime/boot"
	"mpigo/runtime/tool"
)

var remoteJobs = tool.Declare(tool.Setting{
	Name: "REMOTE_JOBS", Kind: tool.Boolean, Default: "0", Verbosity: tool.UserDetail,
	Help: "Let jobs on other hosts connect to this one although it runs on one host, and so would open no network port.",
})

// The keys under which ranks publish how they are reached.
const (
	identityKey = "identity" // of rank 0
	arenaKey    = "arena"
	cardKey     = "card"
	fabricKey   = "fabric"
)

// A network is all that a process knows of ways out of its host's shared memory.
type network struct {
	process *Process
	choice  choice
	// onMachine counts the ranks on this real host, whatever hosts are faked.
	onMachine int
	census    *boot.Census

	identity  identity
	stream    *tcp.Provider // nil until it is needed
	fabric    provider.Fabric
	shortfall string           // why fabric hardware goes unused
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
// TCP is opened even beside a fabric: it carries the calls of other jobs, of ranks that lack the fabric, and probes.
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
	n.poll()
	n.published = true
	if err := inOrder(n.census.Collect, p.job.Fence, n.census.Conclude); err != nil {
		return err
	}
	if n.wantsFabric() {
		n.warnOfUnusedHardware()
	}
	if n.fabric == nil || oneHost {
		return nil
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
	return n.stream.ListenLocally()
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
		if n := &p.network; n.fabric != nil && len(n.choice.networks) == 1 && open == provider.Provider(n.stream) {
			continue // it carries none of the job's messages
		}
		if network, ok := open.(provider.Network); ok {
			texts = append(texts, network.Describe())
		} else {
			texts = append(texts, open.Name())
		}
	}
	return strings.Join(texts, ", ")
}
