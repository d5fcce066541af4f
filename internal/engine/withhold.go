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

// withholders are kept by context. Whether a receive is posted for a new one takes a look at all receives,
// so that is a task, which waits for as long as more keep coming.
type withholders struct {
	engine    *Engine
	byContext map[uint64][]withholder
	fresh     int // since the last look
	freshSeen int // by the last step
	lookCost  int // the receives at the last look
}

func (e *Engine) onWithholding(p *Peer, h *header) {
	all, w := &e.withholders, withholder{p, h.key.as(anyTag)}
	if all.byContext == nil {
		all.engine, all.byContext = e, map[uint64][]withholder{}
	}
	if context := h.key.context; !slices.Contains(all.byContext[context], w) {
		all.byContext[context] = append(all.byContext[context], w)
	}
	if all.fresh == 0 {
		e.AddTask(all)
	}
	all.fresh++
}

func (all *withholders) Step() (moved, finished bool) {
	if all.fresh > all.freshSeen && all.fresh < all.lookCost {
		all.freshSeen = all.fresh
		return true, false
	}
	posted := slices.Collect(all.engine.posted.all)
	all.fresh, all.freshSeen, all.lookCost = 0, 0, len(posted)
	for _, r := range posted {
		all.engine.askWithholders(r.Envelope.key())
	}
	return true, true
}

func (w withholder) couldServe(wanted key) bool { return wanted.as(anyTag).accepts(w.key) }

// askWithholders is for a receive or a probe that has found no message.
func (e *Engine) askWithholders(wanted key) {
	byContext := e.withholders.byContext
	rest := slices.DeleteFunc(byContext[wanted.context], func(w withholder) bool {
		if w.couldServe(wanted) {
			e.askForMore(w)
		}
		return w.couldServe(wanted)
	})
	if len(rest) > 0 {
		byContext[wanted.context] = rest
	} else {
		delete(byContext, wanted.context)
	}
}

func (e *Engine) askForMore(w withholder) {
	h := header{uint64(releaseFrame), w.key}
	e.sendFrame(w.peer, bytesOf(&h), nil)
}
