// Package sim is a provider for tests: a whole job's network inside one process, with
// seeded delays and faults. Each rank is a goroutine.
package sim

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"mpigo/provider"
)

// Options shape a network. The zero value delivers at once.
type Options struct {
	Seed       uint64
	MaxDelay   int // a frame is held for up to this many of the receiver's polls
	MaxFrame   int // default 4096
	Window     int // frames in flight on a link before it is full; default 16
	Fault      Fault
	MoreFaults []Fault // of other ranks
}

// A Network joins the endpoints of one simulated job.
type Network struct {
	options   Options
	endpoints []*Endpoint
}

// NewNetwork returns a network of this many ranks.
func NewNetwork(ranks int, options Options) *Network {
	if options.MaxFrame == 0 {
		options.MaxFrame = 4096
	}
	if options.Window == 0 {
		options.Window = 16
	}
	n := &Network{options: options}
	for rank := range ranks {
		n.endpoints = append(n.endpoints, &Endpoint{network: n, rank: rank, bell: make(chan struct{}, 1), timer: time.NewTimer(0),
			random: rand.New(rand.NewPCG(options.Seed, uint64(rank))), cut: map[int]bool{}})
	}
	return n
}

// Endpoint returns a rank's provider.
func (n *Network) Endpoint(rank int) *Endpoint { return n.endpoints[rank] }

// Traffic counts what one rank has sent.
type Traffic struct{ Links, Frames, Bytes int }

// An Endpoint is one rank's provider, and its way of sleeping. Other ranks touch only its bell and what is under mu,
// and no goroutine holds two endpoints' locks.
type Endpoint struct {
	network       *Network
	rank          int
	random        *rand.Rand
	bell          chan struct{}
	timer         *time.Timer // kept, so that sleeping allocates nothing
	sent          Traffic
	fault         FaultKind
	framesToFault int // frames until this rank's fault; 0 if there is none to come

	mu     sync.Mutex   // also guards the frames of the links that end here
	loaded []*link      // the links with frames for this rank
	cut    map[int]bool // the peers that this rank is cut off from
	losses []int        // those that it has yet to be told of
}

// Sent returns this rank's traffic so far.
func (e *Endpoint) Sent() Traffic { return e.sent }

// Name returns "sim".
func (e *Endpoint) Name() string { return "sim" }

// Dial returns a link to any rank of the network.
func (e *Endpoint) Dial(peer int) (provider.Link, error) {
	e.sent.Links++
	return &link{from: e, to: e.network.endpoints[peer]}, nil
}

// Poll delivers the oldest frame of each link, unless it is still held.
func (e *Endpoint) Poll(sink provider.Sink) (bool, error) {
	e.mu.Lock()
	busy := len(e.loaded) > 0
	var due []frame
	e.loaded = slices.DeleteFunc(e.loaded, func(l *link) bool {
		l.frames[0].delay--
		if l.frames[0].delay < 0 {
			if len(l.frames) == e.network.options.Window {
				l.from.Wake()
			}
			due, l.frames = append(due, l.frames[0]), l.frames[1:]
		}
		return len(l.frames) == 0
	})
	loss := e.takeLoss()
	e.mu.Unlock()
	for _, f := range due {
		sink.Deliver(f.from, f.bytes)
	}
	return busy, loss
}

// Arm returns no descriptor: a simulated rank sleeps in Sleep.
func (e *Endpoint) Arm() int { return -1 }

// Disarm has nothing to undo.
func (e *Endpoint) Disarm(bool) {}

// Close has nothing to release.
func (e *Endpoint) Close() error { return nil }

// Yield lets other ranks run.
func (e *Endpoint) Yield() { runtime.Gosched() }

// Sleep returns after Wake or when the time is up.
func (e *Endpoint) Sleep(_ []int, _ []bool, limit time.Duration) {
	e.timer.Reset(limit)
	defer e.timer.Stop()
	select {
	case <-e.bell:
	case <-e.timer.C:
	}
}

// Wake ends the present Sleep, or the next.
func (e *Endpoint) Wake() {
	select {
	case e.bell <- struct{}{}:
	default:
	}
}

type frame struct {
	from, delay int
	bytes       []byte
}

type link struct {
	from, to *Endpoint
	reserved []byte
	frames   []frame
}

func (l *link) MaxFrame() int { return l.from.network.options.MaxFrame }

func (l *link) Reserve(size int) []byte {
	l.to.mu.Lock()
	defer l.to.mu.Unlock()
	if len(l.frames) == l.from.network.options.Window {
		return nil
	}
	l.reserved = make([]byte, size, max(size, 16)) // 16 bytes or more are aligned
	return l.reserved
}

func (l *link) Commit() {
	if l.from.framesToFault > 0 {
		l.from.countTowardsFault(l.to)
	}
	l.from.sent.Frames++
	l.from.sent.Bytes += len(l.reserved)
	f := frame{l.from.rank, l.from.random.IntN(l.from.network.options.MaxDelay + 1), l.reserved}
	l.to.mu.Lock()
	if !l.to.cut[l.from.rank] {
		l.frames = append(l.frames, f)
		if len(l.frames) == 1 {
			l.to.loaded = append(l.to.loaded, l)
		}
	}
	l.to.mu.Unlock()
	l.to.Wake()
}
