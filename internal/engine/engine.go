// Package engine turns frames into messages: requests, matching, the eager and rendezvous
// protocols, progress and waiting.
//
// Whoever calls in does the work, and must be inside the Gate; a goroutine stands in while the program is away.
// Arguments are trusted: the packages above check them.
package engine

import (
	"errors"
	"fmt"
	"time"

	"mpigo/internal/autotune"
	"mpigo/internal/tool"
	"mpigo/provider"
)

var (
	eagerLimit = tool.Declare(tool.Setting{
		Name: "EAGER_LIMIT", Kind: tool.Bytes, Default: "64K", Max: 16 << 20, Verbosity: tool.TunerBasic,
		Help: "Messages up to this size are sent without waiting for their receive.",
	})
	unexpectedLimit = tool.Declare(tool.Setting{
		Name: "UNEXPECTED_LIMIT", Kind: tool.Bytes, Default: "256M", Verbosity: tool.TunerDetail,
		Help: "Memory that a rank spends on messages that arrive before their receive, the same in all ranks. " +
			"Each sender has an equal share, from 256K to 32M; past it, its sends wait for their receives.",
	})
	directLimit = tool.Declare(tool.Setting{
		Name: "DIRECT_COPY_LIMIT", Kind: tool.Bytes, Default: "32K", Verbosity: tool.TunerDetail,
		Help: "Contiguous messages above this size that wait for their receive are copied straight from process to process by the kernel " +
			"when that proves faster, their sender is outside MPI, or a host has more ranks than cores.",
	})
)

// A Config describes the job that an engine serves.
type Config struct {
	Rank, Size int
	Settings   *tool.Settings
	Gate       *Gate // it belongs to the process, which is older than its engine
	// Route returns the one of the added providers that reaches a peer.
	Route func(peer int) (provider.Provider, error)
	// Sleeper is how a waiting rank gives up its core; nil means the operating system's way.
	Sleeper Sleeper
	// Lost is told of a provider.Loss, and reports whether the requests that need the peer are to fail. It may end the job.
	Lost func(peer int, cause error) (endsRequests bool)
	// Fatal ends the job for any other failure of a provider. It does not return.
	Fatal func(error)
}

// An Engine is one process's messaging.
type Engine struct {
	Gate *Gate
	// Observer, if set, is told of each phase of each send and receive. It may Post, and stamp or Hold a send
	// that has Started; it must not call the engine otherwise.
	Observer func(Transfer)
	// Refusal, if set, returns the error for an envelope whose messages are no longer carried, or nil. See EndRefused.
	Refusal func(Envelope) error

	config        Config
	providers     []provider.Provider
	peers         []*Peer // by number; nil until first used
	self          loopback
	eagerLimit    int
	directLimit   int
	creditWindow  int // the credit of each sender
	mostOpenSends int // to one peer; see withhold.go

	posted      postedReceives
	unexpected  unexpectedMessages
	transfers   map[uint64]*Request // the requests that a peer knows by their id
	lastID      uint64
	backlogged  []*Peer
	withholders withholders
	tasks       []*running
	handlers    [channels]Handler

	spareRequests []*Request
	awaitedDone   bool // a request that somebody waits for has completed in this poll
	shownWaiting  bool // see showWaiting
	polled        bool // since the last CatchUp
	waiting       waiters
	background    background
	idled         time.Duration

	hasFailures bool    // a peer has been lost, or some envelope is refused
	survives    bool    // see Survive
	losses      []*Peer // in order
	onLoss      []func(*Peer)

	crowded       bool
	onHandoff     func()
	waitPublisher provider.WaitPublisher // the provider that is one, or nil
	networks      []provider.Network
	heads         heads
}

// New returns an engine that has no providers yet.
func New(config Config) (*Engine, error) {
	share := min(max(config.Settings.Int(unexpectedLimit)/config.Size, 256<<10), 32<<20)
	e := &Engine{
		Gate:          config.Gate,
		config:        config,
		peers:         make([]*Peer, config.Size),
		eagerLimit:    config.Settings.Int(eagerLimit),
		directLimit:   config.Settings.Int(directLimit),
		creditWindow:  share - share/8,
		mostOpenSends: share / 8 / messageCost,
		transfers:     make(map[uint64]*Request),
	}
	e.self.wakeWaiters = e.WakeWaiters
	e.background.off = !config.Settings.Bool(BackgroundProgress)
	return e, e.waiting.init(config)
}

// SetCrowded says that the host has more ranks than cores, so spinning only delays the others.
// onHandoff, if set, is called after a yield in which something else had the core.
func (e *Engine) SetCrowded(onHandoff func()) {
	e.crowded, e.onHandoff = true, onHandoff
	e.waiting.spins, e.waiting.briefSpins = 0, 0
}

// Close releases the providers. Call Flush first.
func (e *Engine) Close() error {
	errs := []error{e.waiting.close()}
	for _, p := range e.providers {
		errs = append(errs, p.Close())
	}
	return errors.Join(errs...)
}

// A Peer is another process, or this one.
type Peer struct {
	ID int // the rank in the job; processes of other jobs follow

	engine     *Engine
	link       provider.Link   // nil until something is sent
	poster     provider.Poster // the link, if it is one and takes messages of any ShortBody
	maxFrame   int
	wholeBelow int // a shorter message goes in one frame; 0 until there is a link
	credit     int // bytes that may still be sent without a handshake
	owed       int // credit that the peer has earned back and not yet been told of

	sent, received uint64 // frames

	traffic Traffic

	ordered     queue[outgoing]      // frames and messages that wait for room in the link
	bulk        queue[acceptedRange] // accepted data, which yields to them
	openSends   int                  // queued or on offer
	withheld    table[Request]       // by context
	withdrawals *withdrawals         // nil while no answer to one is due
	backlogged  bool
	opening     *Request // the receive of the eager message that is arriving in pieces
	early       *Message // or the message itself, if it has no receive yet
	noDirect    bool     // a direct copy has failed
	copyTuners  *autotune.BySize
	remote      *remote // nil unless the link crosses a network
	lost        error
}

// Peer returns the peer with this number. It costs no connection.
func (e *Engine) Peer(id int) *Peer {
	if p := e.peers[id]; p != nil {
		return p
	}
	return e.newPeer(id)
}

func (e *Engine) newPeer(id int) *Peer {
	e.peers[id] = &Peer{ID: id, engine: e, credit: e.creditWindow}
	return e.peers[id]
}

func (e *Engine) dial(p *Peer) {
	e.openLink(p)
	e.measureLink(p)
}

func (e *Engine) measureLink(p *Peer) {
	p.maxFrame = p.link.MaxFrame()
	p.wholeBelow = 1 + min(eagerPiece, e.eagerLimit, p.maxFrame-headerSize)
	if p.remote != nil {
		p.wholeBelow = min(p.wholeBelow, 1+remoteCopyLimit)
	}
	if p.wholeBelow > provider.ShortBody {
		p.poster, _ = p.link.(provider.Poster)
	}
}

func (e *Engine) openLink(p *Peer) {
	if p.ID == e.config.Rank {
		p.link = &e.self
		return
	}
	route, err := e.config.Route(p.ID)
	if err == nil {
		p.link, err = route.Dial(p.ID)
	}
	if err != nil {
		e.config.Fatal(fmt.Errorf("cannot reach rank %d: %w", p.ID, err))
	}
	p.remote = e.newRemote(p.link)
}
