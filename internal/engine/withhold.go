package engine

import "slices"

// An offer needs no credit, but it too takes the receiver's memory. So a sender has only so many sends to one peer
// open, and withholds later ones, in order within each context. It releases one for each that is answered.
//
// A correct program may need a withheld message while it leaves the earlier ones unreceived. So the sender says in
// which context it withholds, and a receiver that waits for anything there asks for a batch more.

const releasedBatch = 1024

// A withholder is a peer that has said so, and has not been asked for more since.
type withholder struct {
	peer *Peer
	key  key // its context, and the peer's rank there
}

func contextKey(context uint64) key { return key{context: context} }

// mustWithhold lets a send pass that can leave at once with no offer.
func (e *Engine) mustWithhold(r *Request) bool {
	p := r.Peer
	if p.withheld.oldest(contextKey(r.Envelope.Context)) != nil {
		return true
	}
	return p.openSends >= e.mostOpenSends && p.ID != e.config.Rank && (e.needsOffer(r) || !p.ordered.empty())
}

func (e *Engine) withhold(r *Request) {
	p, k := r.Peer, contextKey(r.Envelope.Context)
	if p.withheld.oldest(k) == nil {
		e.sayWithholding(r)
	}
	r.withheld = true
	p.withheld.add(&r.entry, k, r)
}

func (e *Engine) sayWithholding(r *Request) {
	h := r.Envelope.header(withholdingFrame)
	e.sendFrame(r.Peer, bytesOf(&h), nil)
}

// enqueue opens a send. It leaves with the next push.
func (e *Engine) enqueue(r *Request) {
	r.open = true
	r.Peer.openSends++
	r.Peer.ordered.push(outgoing{send: r})
}

// closeSend notes that a send no longer takes, or will take, room at its receiver beyond its credit.
func (e *Engine) closeSend(r *Request) {
	p := r.Peer
	r.open = false
	p.openSends--
	if p.withheld.keys > 0 && p.openSends < e.mostOpenSends {
		e.release(p, contextKey(r.Envelope.Context), 1)
	}
}

// release opens the oldest withheld sends of a context, and returns the next, or nil.
func (e *Engine) release(p *Peer, k key, sends int) *Request {
	for range sends {
		r := p.withheld.take(k)
		if r == nil {
			return nil
		}
		r.withheld = false
		e.enqueue(r)
		e.noteBacklog(p)
	}
	if next := p.withheld.oldest(k); next != nil {
		return next.owner
	}
	return nil
}

func (e *Engine) onRelease(p *Peer, h *header) {
	if next := e.release(p, contextKey(h.key.context), releasedBatch); next != nil {
		e.sayWithholding(next)
	}
}

func (e *Engine) onWithholding(p *Peer, h *header) {
	w := withholder{p, h.key.as(anyTag)}
	for r := range e.posted.all {
		if w.couldServe(r.Envelope.key()) {
			e.askForMore(w)
			return
		}
	}
	if !slices.Contains(e.withholders, w) {
		e.withholders = append(e.withholders, w)
	}
}

func (w withholder) couldServe(wanted key) bool { return wanted.as(anyTag).accepts(w.key) }

// askWithholders is for a receive or a probe that has found no message.
func (e *Engine) askWithholders(wanted key) {
	e.withholders = slices.DeleteFunc(e.withholders, func(w withholder) bool {
		if w.couldServe(wanted) {
			e.askForMore(w)
		}
		return w.couldServe(wanted)
	})
}

func (e *Engine) askForMore(w withholder) {
	h := header{uint64(releaseFrame), w.key}
	e.sendFrame(w.peer, bytesOf(&h), nil)
}
