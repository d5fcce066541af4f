// Package network joins a process to its job, and knows how each other process is reached.
//
// It chooses the providers, opens them, and hands them to the engine. Except for New, Join, Begin, SetIdle
// and Leave, it is used inside the gate.
package network

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"mpigo/internal/boot"
	"mpigo/internal/contextid"
	"mpigo/internal/engine"
	"mpigo/internal/shmem"
	"mpigo/internal/tool"
	"mpigo/provider"
	"mpigo/provider/tcp"
)

// A Config describes a process.
type Config struct {
	Job      boot.Job
	Settings *tool.Settings
	Gate     *engine.Gate
	ABI      string // for the banner
	// Provider and Sleeper, if set, replace all transports and the way to sleep.
	Provider provider.Provider
	Sleeper  engine.Sleeper
	// OpenFabric, if set, makes provider ofi available.
	OpenFabric provider.OpenFabric
	// DistantParent says that the job was spawned from another host.
	DistantParent bool
	// Fatal ends the job.
	Fatal func(error)
	// Exit ends this process alone.
	Exit func()
	// ExpectSIGUSR1, if set, is called before the launcher could first send that signal for a death.
	ExpectSIGUSR1 func()
}

// A Network is all that a process knows of the ways to other processes.
type Network struct {
	Engine *engine.Engine
	Place  boot.Place // with the hosts that a setting may have faked

	config     Config
	roster     *boot.Roster // nil under another launcher than ours
	choice     choice
	neighbours []int // the ranks of this host in Place; the index is a rank's number in the arena
	onMachine  []int // and those of the real host

	// While joining is set, a goroutine of Begin owns the openState. It closes fenced when it has done.
	openState
	joining  bool
	fenced   chan struct{}
	fenceErr error

	polled   int  // how many of the providers the engine has
	metAll   bool // every rank of the job can be reached
	meetings int  // waits in progress for a process outside their communicator
	issued   uint64

	bannerShown bool

	foreignPeers []*foreignPeer
	numbers      map[tcp.ID]int // the foreign peers' peer numbers
	foreignHosts map[foreignHost]int

	feed *deathFeed // nil unless a real job survives deaths
	dead map[tcp.ID]bool
}

// openState is what joining a job opens.
type openState struct {
	identity  identity
	survives  bool // it has been asked for
	census    boot.Census
	stage     boot.Stage
	providers []provider.Provider
	shared    *shmem.Host
	stream    *tcp.Provider // nil until it is needed
	cards     map[int]tcp.Card

	fabric       provider.Fabric
	sharedFabric atomic.Pointer[provider.Fabric] // the same, for SetIdle
	wantedFabric bool
	shortfall    string // why fabric hardware goes unused
}

// An identity sets a job apart from all others.
type identity struct {
	job    uint64
	secret tcp.Secret
	token  uint64
	arena  string
}

func identityOf(secret string) (identity, error) {
	if len(secret) != boot.SecretSize {
		return identity{}, errors.New("the launcher has lost the job's secret")
	}
	b := []byte(secret)
	return identity{binary.LittleEndian.Uint64(b), tcp.Secret(b[8:24]), binary.LittleEndian.Uint64(b[24:]), hex.EncodeToString(b[32:])}, nil
}

// New returns a network whose engine reaches only this process so far. Join or Begin comes next.
func New(config Config) (n *Network, err error) {
	n = &Network{config: config, Place: config.Job.Place(), roster: boot.RosterOf(config.Job)}
	n.onMachine = n.Place.Neighbours()
	n.numbers, n.foreignHosts = map[tcp.ID]int{}, map[foreignHost]int{}
	n.survives, n.dead = config.Settings.Bool(boot.Survive), map[tcp.ID]bool{}
	n.issued = binary.LittleEndian.Uint64(tool.RandomBytes(8))
	if config.Provider == nil {
		n.choice, err = choose(config.Settings)
		if err != nil {
			return nil, err
		}
		n.Place.Hosts, err = withFakeHosts(n.Place.Hosts, config.Settings)
		if err != nil {
			return nil, err
		}
	}
	n.neighbours = n.Place.Neighbours()
	n.Engine, err = engine.New(engine.Config{
		Rank: n.Place.Rank, Size: n.Place.Size, Settings: config.Settings, Gate: config.Gate,
		Route: n.route, Sleeper: config.Sleeper, Fatal: config.Fatal, Lost: n.lost,
	})
	return n, err
}

// Job returns the line to the launcher, which may be used once AwaitOwnJoin has returned.
func (n *Network) Job() boot.Job { return n.config.Job }

// IssueContext returns a context that no other process, and no other call, comes up with.
func (n *Network) IssueContext() uint64 {
	n.issued++
	return contextid.Derive(n.issued, 0)
}

// Simulated reports whether the process was given its provider.
func (n *Network) Simulated() bool { return n.config.Provider != nil }

// Shared returns this host's shared memory, or nil if there is none or none yet.
func (n *Network) Shared() *shmem.Host {
	if n.joining {
		return nil
	}
	return n.shared
}

// Host returns a number that is the same for peers that are on one host and could share memory.
func (n *Network) Host(peer int) int {
	if s := n.foreignPeer(peer); s != nil {
		return s.host
	}
	if n.joining {
		return n.Place.Hosts[peer]
	}
	return n.hostOfRank(peer)
}

func (n *Network) hostOfRank(rank int) int {
	return n.Place.Hosts[rank] + n.Place.Size*n.census.Domain(rank)
}

// HostRank returns the number that a peer has among this host's ranks, or -1 if it is not one.
func (n *Network) HostRank(peer int) int {
	number, found := slices.BinarySearch(n.neighbours, peer)
	if !found || n.Host(peer) != n.Host(n.Place.Rank) {
		return -1
	}
	return number
}

// Crowded reports whether this host has more ranks than cores.
func (n *Network) Crowded() bool { return n.joining || n.crowded() }

var crowding = tool.Declare(tool.Setting{
	Name: "CROWDED", Kind: tool.Choice, Choices: []string{"auto", "no", "yes"}, Default: "auto", Verbosity: tool.TunerDetail, Scope: tool.AtStart,
	Help: "Whether ranks take turns at their cores, and so yield at once instead of spinning. auto counts the host's ranks and cores.",
})

func (n *Network) crowded() bool {
	if choice := n.config.Settings.Text(crowding); choice != "auto" {
		return choice == "yes"
	}
	return n.Simulated() || len(n.onMachine) > n.cores()
}

// cores returns how many this host's ranks share.
func (n *Network) cores() int {
	if n.Place.Cores > 0 {
		return n.Place.Cores
	}
	return n.census.Cores()
}

// route returns the provider for a peer. Both ends choose alike.
func (n *Network) route(peer int) (provider.Provider, error) {
	switch {
	case n.Simulated() || n.shared != nil && n.HostRank(peer) >= 0:
		return n.providers[0], nil
	case n.stream == nil:
		return nil, errors.New("it shares no memory with this rank, and no network is open")
	case n.fabric == nil || n.IsForeign(peer):
		return n.stream, nil
	}
	return n.routeBesideFabric(peer)
}

// addProvidersToEngine has the engine poll the providers that have been opened since the last call.
func (n *Network) addProvidersToEngine() {
	if n.polled == 0 && n.crowded() {
		var onHandoff func()
		if n.shared != nil {
			if spreader := n.shared.NewSpreader(n.cores()); spreader != nil {
				onHandoff = spreader.NoteHandoff
			}
		}
		n.Engine.SetCrowded(onHandoff)
	}
	for ; n.polled < len(n.providers); n.polled++ {
		n.Engine.AddProvider(n.providers[n.polled])
	}
	n.beginSurviving()
}

// transports describes the providers that this process has open.
func (n *Network) transports() string {
	var texts []string
	for _, open := range n.providers {
		if n.fabric != nil && len(n.choice.networks) == 1 && open == provider.Provider(n.stream) {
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
