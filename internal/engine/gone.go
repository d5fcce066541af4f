package engine

import (
	"maps"
	"slices"

	"mpigo/provider"
)

// A peer may exit with messages unreceived, and after a session it does so without a barrier.
// Cancelling a send to it and finalising must then end without its answer.

func (p *Peer) gone() bool {
	link, ok := p.link.(provider.ExitDetector)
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

// withdrawals is a task that cancels a peer's withdrawn offers if it exits before it answers.
type withdrawals struct {
	peer *Peer
	ids  queue[uint64] // not the requests, which may be reused once they are done
}

func (e *Engine) watchWithdrawal(r *Request) {
	p := r.Peer
	if _, ok := p.link.(provider.ExitDetector); !ok {
		return
	}
	if p.withdrawals == nil {
		p.withdrawals = &withdrawals{peer: p}
		e.AddTask(p.withdrawals)
	}
	p.withdrawals.ids.push(r.id)
}

func (w *withdrawals) Step() (moved, finished bool) {
	for e := w.peer.engine; !w.ids.empty(); w.ids.pop() {
		r := e.transfers[*w.ids.first()]
		if r == nil || r.state != offered {
			continue
		}
		if !moved && !w.peer.gone() {
			return false, false
		}
		e.cancelled(r)
		moved = true
	}
	w.peer.withdrawals = nil
	return moved, true
}

// awaitTransfers waits until no transfer with a living peer is one that counts, and no other need is left.
// It lists them once and crosses them off, so that a poll does not look at all.
func (e *Engine) awaitTransfers(counts func(*Request) bool, others func() []Need) {
	var ids []uint64
	pending := func(id uint64) bool {
		r := e.transfers[id]
		return r != nil && counts(r) && !r.Peer.gone()
	}
	crossOff := func() bool {
		for len(ids) > 0 && !pending(ids[0]) {
			ids = ids[1:]
		}
		return len(ids) == 0
	}
	reached := func() bool {
		if !crossOff() || len(amongLiving(others())) > 0 {
			return false
		}
		ids = slices.Sorted(maps.Keys(e.transfers))
		return crossOff()
	}
	e.Await(reached, func() []Need {
		needs := others()
		for _, r := range e.transfers {
			if counts(r) {
				needs = append(needs, r.Needs()...)
			}
		}
		return amongLiving(needs)
	})
}
