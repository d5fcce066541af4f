package engine

import (
	"slices"
	"time"

	"mpigo/provider"
)

// networkSpins replaces spins where each poll is a system call.
const networkSpins = 400

// AddProvider has the engine poll a provider, and own it. The fastest comes first.
func (e *Engine) AddProvider(p provider.Provider) {
	if waitPublisher, ok := p.(provider.WaitPublisher); ok {
		e.waitPublisher = waitPublisher
	}
	if network, ok := p.(provider.Network); ok {
		e.networks = append(e.networks, network)
		if len(e.providers) > 0 { // its dear polls must not slow those of a faster one
			p = &pacedNetwork{Network: network, epoch: time.Now()}
		}
	}
	e.providers = append(slices.Clip(e.providers), p)
	if len(e.networks) > 0 && !e.crowded {
		e.waiting.spins = min(spins, networkSpins*len(e.providers))
	}
	e.WakeWaiters()
}

// AddPeer returns the number for a process of another job, which Route must know from now on.
func (e *Engine) AddPeer() int {
	e.peers = append(e.peers, nil)
	return len(e.peers) - 1
}

// Flush waits until all that was sent has left, and would arrive if the process exited.
func (e *Engine) Flush() {
	e.Drain()
	e.waiting.flushing++
	defer func() { e.waiting.flushing-- }()
	e.Await(func() bool { return e.backlogsAreOut() && e.settled() }, func() []Need { return []Need{{Verb: "flush the network"}} })
}

// SettleWithin waits, up to a limit, until what an exiting program has sent would arrive. It does nothing while
// operations are under way whose buffers may be gone by now.
func (e *Engine) SettleWithin(limit time.Duration) {
	if e.usesProgramsMemory() {
		return
	}
	deadline := time.Now().Add(limit)
	e.Await(func() bool {
		return len(e.transfers) == 0 && e.backlogsAreOut() && e.settled() || time.Now().After(deadline)
	}, func() []Need { return nil })
}

// usesProgramsMemory takes a NoZeroCopy send for one of our own copy, as a buffered send is.
func (e *Engine) usesProgramsMemory() bool {
	uses := !e.posted.empty() || len(e.tasks) > 0
	for _, r := range e.transfers {
		uses = uses || !r.NoZeroCopy
	}
	for _, p := range e.backlogged {
		uses = uses || slices.ContainsFunc(p.ordered.items, func(o outgoing) bool { return o.send != nil && !o.send.NoZeroCopy })
	}
	return uses
}

// settled reports whether the process could exit without losing what it has sent.
func (e *Engine) settled() bool {
	settled := true
	for _, network := range e.networks {
		settled = network.Settle() && settled
	}
	return settled
}

// A pacedNetwork rests after a poll that found nothing, for a multiple of what such a poll costs.
// The multiple grows while the network stays quiet. It goes by the clock and not by a count,
// since a program may poll just once in a long while.
type pacedNetwork struct {
	provider.Network
	epoch time.Time
	next  time.Duration // since the epoch
	cost  time.Duration // of the cheapest idle poll
	idle  int           // polls in a row
	armed bool
}

func unpaced(p provider.Provider) provider.Provider {
	if paced, ok := p.(*pacedNetwork); ok {
		return paced.Network
	}
	return p
}

const (
	idlePollsPerStep = 16
	longestRest      = 32 // in polls' costs
)

func (n *pacedNetwork) Poll(sink provider.Sink) (busy bool, err error) {
	start := time.Since(n.epoch)
	if start < n.next && !n.armed {
		return false, nil
	}
	busy, err = n.Network.Poll(sink)
	if busy {
		n.idle = 0
		return busy, err
	}
	end := time.Since(n.epoch)
	n.idle++
	if n.cost == 0 || end-start < n.cost {
		n.cost = min(end-start, time.Microsecond)
	}
	n.next = end + n.cost*time.Duration(min(1+n.idle/idlePollsPerStep, longestRest))
	return false, err
}

func (n *pacedNetwork) Arm() int {
	n.armed = true
	return n.Network.Arm()
}

func (n *pacedNetwork) Disarm(readable bool) {
	n.armed, n.next = false, 0
	n.Network.Disarm(readable)
}
