package engine

import (
	"errors"
	"maps"
	"slices"

	"mpigo/internal/mpierr"
	"mpigo/provider"
)

// A provider reports that it has lost a peer, and Config.Lost decides what that means. If the engine is to go on without
// the peer, every request that needs it ends with an error, now and from now on. Whole messages that have arrived can still be received.

// AnyPeer is the sender of a receive that any rank of the job could match.
const AnyPeer = provider.AnyPeer

// Lost returns the error of a peer that the engine has gone on without, or nil.
func (p *Peer) Lost() error { return p.lost }

// Lost returns the error of the peer with this number if the engine has gone on without it, or nil.
// For AnyPeer it returns the error of the first rank that was lost.
func (e *Engine) Lost(peer int) error {
	switch {
	case e.losses == nil:
		return nil
	case peer == AnyPeer:
		return e.losses[0].lost
	case e.peers[peer] == nil:
		return nil
	}
	return e.peers[peer].lost
}

// Losses returns the peers that the engine has gone on without, in order. The caller must not change them.
func (e *Engine) Losses() []*Peer { return e.losses }

// OnLoss adds a function that is called once the requests that needed a lost peer have ended.
func (e *Engine) OnLoss(f func(*Peer)) { e.onLoss = append(e.onLoss, f) }

// onProviderError does not return if the job is to end.
func (e *Engine) onProviderError(err error) {
	loss, ok := errors.AsType[*provider.Loss](err)
	if !ok {
		e.config.Fatal(err)
		return
	}
	e.AddTask(pendingLoss{e, loss})
}

// A pendingLoss is a task that waits for the program to be inside MPI. A rank that is writing its checkpoint,
// or has no more need of MPI, must not be ended for a peer that has gone before it.
type pendingLoss struct {
	engine *Engine
	loss   *provider.Loss
}

func (t pendingLoss) Step() (moved, finished bool) {
	e := t.engine
	if e.InBackground() && !e.survives {
		return false, false
	}
	class := mpierr.ProcAborted
	if e.survives {
		class = mpierr.ProcFailed
	}
	if e.config.Lost(t.loss.Peer, t.loss.Cause) {
		e.lose(e.Peer(t.loss.Peer), class.New("%w", t.loss.Cause))
	}
	return true, true
}

// lose first takes the peer's requests out of all lists, because the end of one may start another.
func (e *Engine) lose(p *Peer, err error) {
	if p.lost != nil {
		return
	}
	e.hasFailures, e.losses = true, append(e.losses, p)
	needy := e.takeRequestsOf(p)
	p.lost, p.link, p.poster, p.wholeBelow = err, new(deadLink), nil, 0
	p.maxFrame = p.link.MaxFrame()
	e.sever(p)
	for _, r := range needy {
		e.endWith(r, err)
	}
	for _, f := range e.onLoss {
		f(p)
	}
	e.WakeWaiters()
}

func (e *Engine) sever(p *Peer) {
	for _, open := range e.providers {
		if severer, ok := unpaced(open).(provider.Severer); ok {
			severer.Sever(p.ID)
		}
	}
}

func (e *Engine) takeRequestsOf(p *Peer) (needy []*Request) {
	for !p.ordered.empty() {
		if r := p.ordered.pop().send; r != nil && r.id == 0 {
			needy = append(needy, r)
		}
	}
	for _, r := range slices.Collect(p.withheld.all) {
		r.withheld = false
		needy = append(needy, r)
	}
	p.withheld = table[Request]{}
	if p.opening != nil && p.opening.id == 0 {
		needy = append(needy, p.opening)
	}
	for _, id := range slices.Sorted(maps.Keys(e.transfers)) {
		if r := e.transfers[id]; r.Peer == p {
			p.conceal(id)
			needy = append(needy, r)
		}
	}
	for _, r := range slices.Collect(e.posted.all) {
		if r.sender == AnyPeer && !e.survives || int(r.sender) == p.ID {
			e.posted.remove(r)
			needy = append(needy, r)
		}
	}
	p.bulk, p.opening, p.early, p.remote = queue[acceptedRange]{}, nil, nil, nil
	return needy
}

// endWith ends a request that will get no further.
func (e *Engine) endWith(r *Request, err error) {
	r.fail(err)
	r.Size, r.state = 0, dropped
	e.complete(r)
}

// A deadLink drops the frames to a peer that is lost.
type deadLink [provider.MinFrame]byte

func (l *deadLink) MaxFrame() int           { return len(l) }
func (l *deadLink) Reserve(size int) []byte { return make([]byte, size) }
func (l *deadLink) Commit()                 {}
func (l *deadLink) Gone() bool              { return true }
