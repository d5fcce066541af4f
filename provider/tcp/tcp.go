// Package tcp moves frames through stream sockets: TCP between the ranks of a job and between
// hosts, and abstract Unix sockets between different jobs on one host.
//
// Two processes share one connection, made on first use by whichever sends first. It opens with
// a greeting in each direction (greeting.go) and then carries records (wire.go).
package tcp

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/tool"
	"mpigo/provider"
)

var eagerLimit = tool.Declare(tool.Setting{
	Name: "TCP_EAGER_LIMIT", Kind: tool.Bytes, Default: "1M", Max: 16 << 20, Verbosity: tool.TunerBasic,
	Help: "Messages up to this size go through a socket without waiting for their receive, unless MPIGO_EAGER_LIMIT is set.",
})

const (
	// Up to this many connections are polled by reading them, which saves a system call a message
	// and spares the sender's kernel the work of telling epoll.
	fewConnections = 2
	// While they are, epoll is asked for new callers once in this many polls.
	pollsPerEpoll = 32
)

// A Directory knows the processes that a provider may meet.
type Directory interface {
	// Card says how to reach a peer.
	Card(peer int) (Card, error)
	// Number returns the peer number of a caller that has proved the secret, or false to refuse it.
	Number(id ID) (peer int, ok bool)
}

// A Config describes one process.
type Config struct {
	ID        ID
	Secret    Secret // the job's
	Directory Directory
	Settings  *tool.Settings
}

// A Provider is one process's sockets. It listens nowhere until it is told to.
type Provider struct {
	card       Card
	directory  Directory
	log        provider.Log
	timeout    time.Duration
	eagerLimit int
	lendLimit  int
	choice     provider.Interfaces
	own        []localAddress // nil until needed

	epoll      int
	watched    map[int32]*socket
	events     [64]unix.EpollEvent
	arrivals   []byte // what one read brings, from any connection
	listeners  []*socket
	newCallers []*newCaller // oldest first

	links   map[int]*link
	probes  map[int]*link
	dialing []*link
	open    []*link
	losses  []loss

	splicePipe     splicePipe
	cancelledLoans []int // a peer for each loan

	untilEpoll int
	nextCheck  time.Time
	armed      bool
	settling   bool
	fault      error
}

// New returns a provider.
func New(config Config) (*Provider, error) {
	choice, err := provider.ChosenInterfaces(config.Settings)
	if err != nil {
		return nil, err
	}
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating an epoll descriptor: %w", explain(err))
	}
	return &Provider{
		card: LocalCard(config.ID, config.Secret), directory: config.Directory,
		log:     provider.NewLog(config.Settings, int(config.ID.Rank), "tcp"),
		timeout: provider.Timeout(config.Settings), eagerLimit: config.Settings.Int(eagerLimit), lendLimit: config.Settings.Int(lendLimit), choice: choice,
		epoll: epoll, watched: map[int32]*socket{}, arrivals: make([]byte, 2*maxFrame),
		links: map[int]*link{}, probes: map[int]*link{},
	}, nil
}

// Name returns "tcp".
func (p *Provider) Name() string { return "tcp" }

// Describe returns the name and the addresses that peers are given.
func (p *Provider) Describe() string {
	if len(p.card.Addresses) == 0 {
		return "tcp (loopback)"
	}
	var texts []string
	for _, address := range p.card.Addresses {
		texts = append(texts, address.String())
	}
	return "tcp (" + strings.Join(texts, ", ") + ")"
}

// Card returns what peers need to reach this process where it listens so far.
func (p *Provider) Card() Card { return p.card }

// Dial returns the link to a peer, and starts to connect unless the peer already has.
// Unlike other providers' it may be called again, and then returns the same link.
func (p *Provider) Dial(peer int) (provider.Link, error) {
	if l := p.links[peer]; l != nil {
		l.watchOnly = false
		return l, nil
	}
	card, err := p.directory.Card(peer)
	if err != nil {
		return nil, err
	}
	l := p.newLink(peer)
	l.startDialing(card)
	return l, nil
}

// Watch connects to a peer only to learn if its host vanishes. The peer need never poll, and may exit at any time.
func (p *Provider) Watch(peer int) error {
	_, err := p.Dial(peer)
	if err == nil {
		p.links[peer].watchOnly = true
	}
	return err
}

// Gone returns why a peer can no longer be reached, or nil if nothing says so.
func (p *Provider) Gone(peer int) error {
	if l := p.links[peer]; l != nil && l.state == gone {
		return l.cause
	}
	return nil
}

// Poll reads what has arrived, writes what is waiting, and sees to new connections.
func (p *Provider) Poll(sink provider.Sink) (busy bool, err error) {
	if p.readsDirectly() {
		for i := 0; i < len(p.open); i++ {
			busy = p.open[i].serve(sink) || busy
		}
		p.untilEpoll--
		if p.untilEpoll > 0 && len(p.open) > 0 && len(p.dialing) == 0 {
			return busy, p.fault
		}
	}
	busy = p.pollEpoll(sink) || busy
	if p.fault != nil {
		return busy, p.fault
	}
	return busy, p.takeLoss()
}

func (p *Provider) readsDirectly() bool { return len(p.open) <= fewConnections && !p.armed }

// pollEpoll serves the sockets that epoll reports, and whatever is due by the clock.
func (p *Provider) pollEpoll(sink provider.Sink) (busy bool) {
	p.untilEpoll = pollsPerEpoll
	for _, event := range p.events[:epollNow(p.epoll, p.events[:])] {
		if s := p.watched[event.Fd]; s != nil {
			busy = s.owner.serve(sink) || busy
		}
	}
	if now := time.Now(); len(p.dialing) > 0 || now.After(p.nextCheck) {
		p.runTimers(now)
	}
	return p.returnCancelledLoans(sink) || busy
}

// Arm returns the epoll descriptor, with all connections in it.
func (p *Provider) Arm() int {
	p.setArmed(true)
	return p.epoll
}

// Disarm goes back to reading few connections directly.
func (p *Provider) Disarm(bool) {
	p.setArmed(false)
	p.untilEpoll = 0
}

func (p *Provider) setArmed(armed bool) {
	p.armed = armed
	if len(p.open) <= fewConnections {
		p.rewatch()
	}
}

func (p *Provider) rewatch() {
	for _, l := range p.open {
		l.rewatch()
	}
}

// Settle says farewell on each connection, and reports whether the peers' hosts have it all.
func (p *Provider) Settle() bool {
	p.settling = true
	settled := len(p.losses) == 0
	for _, l := range p.dialing {
		settled = l.settle() && settled
	}
	for _, l := range p.open {
		settled = l.settle() && settled
	}
	p.settling = !settled
	return settled
}

// SettleWith says farewell to one peer, and reports whether its host has all that was sent.
func (p *Provider) SettleWith(peer int) bool {
	l := p.links[peer]
	return l == nil || l.state == gone || l.settle()
}

// Close waits until all has settled, dropping what arrives meanwhile, and closes the sockets.
func (p *Provider) Close() (err error) {
	for err == nil && !p.Settle() {
		unix.Poll([]unix.PollFd{{Fd: int32(p.Arm()), Events: unix.POLLIN}}, 1)
		_, err = p.Poll(drain{})
	}
	for _, s := range p.watched {
		p.release(s)
	}
	p.splicePipe.close()
	unix.Close(p.epoll)
	return err
}

// A drain is a sink that wants nothing.
type drain struct{}

func (drain) Deliver(int, []byte) bool     { return true }
func (drain) Space(int) []byte             { return nil }
func (drain) Filled(int, int) bool         { return true }
func (drain) Returned(int) bool            { return true }
func (drain) DeliverBody(int, []byte) bool { return true }
