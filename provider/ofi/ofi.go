// Package ofi moves frames through the system's libfabric, which it loads when asked to.
//
// A process has one reliable-datagram endpoint. A frame is one message, after the job's token
// and a header, or else a letter in the receiver's mailbox (mailbox.go).
//
// libfabric may complete receives out of order, so the receiver orders them itself. Long
// contiguous data is read by RMA (fetch.go), from registered memory (cache.go). Other messages
// carry the link's own signals (signal.go).
package ofi

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

const (
	overhead  = frameAt + 104 // and the engine's header
	mostSends = 96
)

// A Provider is one rank's endpoint.
type Provider struct {
	endpoint *endpoint
	config   provider.FabricConfig
	log      provider.Log
	timeout  time.Duration
	address  string
	maxFrame int

	receives int       // the first so many buffers are for receiving
	spare    []*buffer // for sending; the last is the warmest
	links    map[int]*link
	recent   *link
	holding  []*link // those with a message that libfabric has not yet taken
	deferred []deferredStep
	holders  []*link // those whose frames somebody waits for

	cache     cache
	exposures int
	exposed   map[uint64][]byte // by key, for orders

	greetings int // hellos on their way
	nextBeat  time.Time
	polls     int // since checkReach was called

	mailboxes    []*mailbox
	mailboxLimit int

	ticker     int // a timerfd
	active     bool
	lastActive time.Time

	settling  bool
	severed   bool   // some peer has been
	farewells int    // peers that have said theirs
	losses    []loss // oldest first
	fault     error
}

// Name returns "ofi".
func (p *Provider) Name() string { return "ofi" }

// Describe gives libfabric's version and provider.
func (p *Provider) Describe() string {
	return fmt.Sprintf("ofi (%s, provider %s on %s)", p.endpoint.library.version(), p.endpoint.provider, p.endpoint.domain)
}

func (p *Provider) kind() string {
	return fmt.Sprintf("%s %d %d ", p.endpoint.provider, p.endpoint.address.BitLen(), p.maxFrame)
}

// Address returns the kind of endpoint and its name.
func (p *Provider) Address() string { return p.kind() + p.address }

// Reaches reports whether a peer's endpoint is of the same kind.
func (p *Provider) Reaches(address string) bool { return strings.HasPrefix(address, p.kind()) }

// Dial returns the link to a rank.
func (p *Provider) Dial(peer int) (provider.Link, error) {
	l := p.link(peer)
	if err := l.resolve(); err != nil {
		return nil, err
	}
	l.greet()
	return l, nil
}

func (p *Provider) link(peer int) *link {
	if p.recent == nil || p.recent.peer != peer {
		p.recent = p.links[peer]
		if p.recent == nil {
			p.recent = &link{provider: p, peer: peer, orders: map[uint64]*order{}}
			p.links[peer] = p.recent
		}
	}
	return p.recent
}

// Poll reads a batch of completions, and retries what libfabric has put off.
func (p *Provider) Poll(sink provider.Sink) (busy bool, err error) {
	n := p.endpoint.poll()
	for _, m := range p.mailboxes {
		if m.empty(sink) {
			busy, p.active = true, true
		}
	}
	switch {
	case n > 0:
		for i := range n {
			b, length := p.endpoint.completed(i)
			p.complete(b, length, sink)
		}
		busy, p.active = true, true
	case n == failureQueued:
		p.fail(p.endpoint.failed())
		busy = true
	case n < 0:
		return false, fmt.Errorf("%s has failed: %w", p.Describe(), p.endpoint.library.explain(n))
	}
	p.polls++
	if len(p.holding)+len(p.deferred)+p.greetings > 0 || p.polls >= pollsPerLook {
		p.polls = 0
		busy = p.retry() || busy
		p.checkReach()
	}
	if len(p.holders) > 0 {
		busy = p.endHolds(sink) || busy
	}
	p.cache.dropFreed()
	if len(p.losses) > 0 && p.fault == nil {
		return busy, p.takeLoss()
	}
	return busy, p.fault
}

// A deferredStep is a step of a transfer that may have to wait for a buffer, or for libfabric.
type deferredStep interface {
	// start reports false if it has to be tried again.
	start() bool
}

func (p *Provider) startSoon(c deferredStep) {
	if len(p.deferred) > 0 || !c.start() {
		p.deferred = append(p.deferred, c)
	}
}

func (p *Provider) retry() (moved bool) {
	p.holding = slices.DeleteFunc(p.holding, func(l *link) bool {
		posted := l.post(l.held)
		moved = moved || posted
		if posted {
			l.held = nil
		}
		return posted
	})
	p.deferred = slices.DeleteFunc(p.deferred, func(c deferredStep) bool {
		started := c.start()
		moved = moved || started
		return started
	})
	return moved
}

func (p *Provider) complete(b *buffer, length int, sink provider.Sink) {
	switch {
	case b == nil:
	case b.index < p.receives:
		p.receive(b.message[:min(length, len(b.message))], sink)
		p.endpoint.repost(b)
	case b.fetch != nil:
		f := b.fetch
		b.link.moved = true
		p.recycle(b)
		f.advance()
	default:
		b.link.moved = true
		p.recycle(b)
	}
}

func (p *Provider) receive(message []byte, sink provider.Sink) {
	if len(message) <= frameAt || binary.LittleEndian.Uint64(message) != p.config.Token {
		p.log.Printf(provider.Warn, "dropped a message of %d bytes that lacks the job's secret", len(message))
		return
	}
	if peer := int(headerOf(message[tokenSize:]).rank &^ signalBit); peer < p.config.Size {
		l := p.link(peer)
		l.receive(message[tokenSize:], sink)
		if p.endpoint.connectsInSend() && l.received > 0 && !l.finished && l.resolve() == nil {
			l.greet()
		}
	}
}

// take returns a buffer for a link to use, or nil.
func (p *Provider) take(l *link) *buffer {
	last := len(p.spare) - 1
	if last < 0 {
		return nil
	}
	b := p.spare[last]
	p.spare, b.link = p.spare[:last], l
	l.outstanding++
	return b
}

func (p *Provider) recycle(b *buffer) {
	l := b.link
	l.outstanding--
	if b == l.greeting {
		l.greeting = nil
		p.greetings--
	}
	if at := slices.Index(l.leaving, b); at >= 0 {
		l.leaving = slices.Delete(l.leaving, at, at+1)
	}
	b.link = nil
	b.fetch = nil
	b.letter = nil
	p.spare = append(p.spare, b)
}

// fail deals with an operation that has ended in an error.
func (p *Provider) fail(b *buffer, cause error) {
	switch {
	case b == nil:
		if !p.settling && !p.severed {
			p.noteLoss(nil, fmt.Errorf("%s could not send a message: %w", p.Describe(), cause))
		}
	case b.index < p.receives:
		// If it was one of ours, the sender hears of it too.
		p.log.Printf(provider.Warn, "a receive failed: %v", cause)
		p.endpoint.repost(b)
	default:
		l := b.link
		p.recycle(b)
		l.lose(cause)
	}
}

// Arm returns a timer. Asking libfabric for a wait object would slow every message, and not all
// providers have one, so a sleeper looks again after an eighth of the time that it has been idle.
func (p *Provider) Arm() int {
	now, longest := time.Now(), 4*time.Millisecond
	p.polls = pollsPerLook
	if p.active || p.lastActive.IsZero() {
		p.active, p.lastActive = false, now
	}
	if p.exposures > 0 || p.receives+len(p.spare) < len(p.endpoint.buffers) {
		longest = time.Millisecond // a transfer may need this end's help, and shows no sign till it ends
	}
	rest := min(max(now.Sub(p.lastActive)/8, 50*time.Microsecond), longest)
	unix.TimerfdSettime(p.ticker, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(rest))}, nil)
	return p.ticker
}

// Disarm has nothing to undo: setting the timer again clears it.
func (p *Provider) Disarm(bool) {}

// Settle says farewell to each peer that has been heard from or sent to, and waits for that to get there.
func (p *Provider) Settle() bool {
	p.settling = true
	settled := p.fault == nil && len(p.losses) == 0
	for _, l := range p.links {
		settled = l.settle() && settled
	}
	p.settling = !settled
	return settled
}

// SetIdle is told more than Settle knows: a session that is still open may be used by the program's own exit handler.
func (p *Provider) SetIdle(idle bool) { p.endpoint.closeAtExit(idle && p.endpoint.safeToClose()) }

// Close waits until all has settled, dropping what arrives meanwhile, and closes the endpoint.
func (p *Provider) Close() error {
	err := p.awaitSettling()
	for _, m := range p.mailboxes {
		m.close()
	}
	p.cache.close()
	if p.endpoint.safeToClose() {
		p.endpoint.close()
	}
	unix.Close(p.ticker)
	return err
}

func (p *Provider) awaitSettling() (err error) {
	for err == nil && !p.Settle() {
		var busy bool
		busy, err = p.Poll(drain{})
		if !busy {
			time.Sleep(100 * time.Microsecond)
		}
	}
	return err
}

type drain struct{}

func (drain) Deliver(int, []byte) bool { return true }

// WakesByTimer makes the provider a provider.Polled.
func (p *Provider) WakesByTimer() {}
