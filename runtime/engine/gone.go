package engine

import (
	"slices"

	"mpigo/provider"
)

// A peer may exit with messages unreceived, and after a session it does so without a barrier.
// Cancelling a send to it and finalising must then end without its answer.

func (p *Peer) gone() bool {
	link, ok := p.link.(provider.Mortal)
	return ok && link.Gone()
}

func amongLiving(needs []Need) []Need {
	gone := map[*Peer]bool{nil: false}
	return slices.DeleteFunc(needs, func(n Need) bool {
		if _, asked := gone[n.Peer]; !asked {
			gone[n.Peer] = n.Peer.gone()
		}
		return gone[n.Peer]
	})
}

func (e *Engine) backlogsAreOut() bool {
	return !slices.ContainsFunc(e.backlogged, func(p *Peer) bool { return !p.gone() })
}

// A withdrawal cancels an offer if the peer exits before it answers.
type withdrawal struct {
	engine *Engine
	id     uint64 // not the request, which may be reused once it is done
}

func (e *Engine) watchWithdrawal(r *Request) {
	if _, ok := r.Peer.link.(provider.Mortal); ok {
		e.Drive(withdrawal{e, r.id})
	}
}

func (w withdrawal) Step() (moved, finished bool) {
	r := w.engine.transfers[w.id]
	if r == nil || r.state != offered {
		return false, true
	}
	if finished = r.Peer.gone(); finished {
		w.engine.cancelled(r)
	}
	return finished, finished
}
