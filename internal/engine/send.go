package engine

import (
	"mpigo/internal/datatype"
	"mpigo/internal/shmem"
	"mpigo/provider"
)

// eagerPiece is how much of a longer eager message goes in one frame, so that the receiver copies
// one piece out while the sender copies the next in.
const eagerPiece = 16 << 10

// TrySend sends a small message at once, with no request, and reports whether it could.
func (e *Engine) TrySend(p *Peer, v Envelope, b datatype.Buffer) bool {
	if !p.ordered.empty() || p.withheld.keys > 0 || e.Observer != nil {
		return false
	}
	data, contiguous := b.Contiguous()
	size := len(data)
	if !contiguous || size > provider.ShortBody || p.poster == nil || p.credit < size+messageCost {
		return p.ID == e.config.Rank && e.handOver(p, v, b) || p.sendReceivedAll(v, b)
	}
	if !p.poster.Post(v.eagerHead(), data) {
		return false
	}
	p.sent++
	p.credit -= size + messageCost
	p.traffic.Eager.add(size)
	return true
}

func (p *Peer) sendReceivedAll(v Envelope, b datatype.Buffer) bool {
	size := b.Size()
	if size >= p.wholeBelow || p.credit < size+messageCost {
		return false
	}
	frame := p.link.Reserve(headerSize + size)
	if frame == nil {
		return false
	}
	*front[provider.Head](frame) = v.eagerHead()
	if data, ok := b.Contiguous(); ok && size <= shmem.LineSize {
		copy(frame[headerSize:], data)
	} else {
		b.Pack(frame[headerSize:], 0)
	}
	p.commit()
	p.credit -= size + messageCost
	p.traffic.Eager.add(size)
	return true
}

// Send starts a send. It is done when the buffer may be reused and, if synchronous, a receive has matched.
func (e *Engine) Send(r *Request, p *Peer, v Envelope, b datatype.Buffer, synchronous bool) {
	r.Reset()
	r.Envelope, r.Size, r.Peer, r.buffer = v, b.Size(), p, b
	r.state, r.missing, r.pages, r.receives = queued, r.Size, unchecked, false
	if synchronous {
		r.state = queuedSync
	}
	if e.Observer != nil {
		e.observe(r, Started)
	}
	if e.hasFailures && e.endIfFailed(r, p.ID) {
		return
	}
	if p.link == nil {
		e.dial(p)
	} else if r.Size >= p.wholeBelow && p.remote == nil {
		e.measureLink(p)
	}
	r.lacksCredit = !synchronous && r.Size <= e.eagerLimit && p.credit < r.Size+messageCost
	if e.mustWithhold(r) {
		e.withhold(r)
		return
	}
	e.enqueue(r)
	e.push(p)
}

func (e *Engine) needsOffer(r *Request) bool {
	return r.state == queuedSync || r.Size > e.eagerLimit || r.Peer.credit < r.Size+messageCost
}

// launch puts a send into the link, as far as there is room, and reports whether all that must
// stay in order is there. What is left is for finishLaunch.
func (e *Engine) launch(r *Request) bool {
	p := r.Peer
	switch {
	case r.state == opening:
		return e.continueOpening(r)
	case e.needsOffer(r):
		return e.sendOffer(r)
	case r.Size < p.wholeBelow:
		return p.sendReceivedAll(r.Envelope, r.buffer)
	}
	n := min(eagerPiece, p.maxFrame-offerSize, r.Size)
	frame := p.link.Reserve(offerSize + n)
	if frame == nil {
		return false
	}
	*front[offer](frame) = offer{header: r.Envelope.header(openingFrame), size: r.Size}
	r.buffer.Pack(frame[offerSize:], 0)
	p.commit()
	p.credit -= r.Size + messageCost
	r.state, r.missing = opening, r.Size-n
	return e.continueOpening(r)
}

func (e *Engine) continueOpening(r *Request) bool {
	rest := acceptedRange{send: r, offset: r.Size - r.missing, end: r.Size}
	finished := rest.stream(eagerPiece)
	r.missing = rest.end - rest.offset
	return finished
}

// sendOffer starts a rendezvous. A small message rides along while there is credit.
func (e *Engine) sendOffer(r *Request) bool {
	p, n := r.Peer, 0
	if r.Size <= min(eagerPiece, e.eagerLimit, p.maxFrame-offerSize) && r.Size+messageCost <= p.credit {
		n = r.Size
	}
	frame := p.link.Reserve(offerSize + n)
	if frame == nil {
		return false
	}
	o := offer{header: r.Envelope.header(offerFrame), size: r.Size, sender: e.register(r)}
	if data, ok := r.buffer.Contiguous(); ok {
		o.address = shmem.Address(data)
	}
	*front[offer](frame) = o
	r.buffer.Pack(frame[offerSize:], 0)
	p.commit()
	p.credit -= n
	r.state = offered
	return true
}

// finishLaunch completes an eager send that has left the queue.
func (e *Engine) finishLaunch(r *Request) {
	if r.state != queued && r.state != dropped { // a queued one went whole, and has been counted
		r.countLaunch()
	}
	if e.Observer != nil && r.state != dropped {
		e.observe(r, Moved)
	}
	if r.state == sending { // its pages are lent
		e.accountBytes(r, r.Size)
	} else if r.state != offered {
		e.complete(r)
	}
}

// ShortOfCredit reports whether a message of this size would have to wait for its receive only
// because the peer holds too many unexpected ones, as far as this rank has heard.
func (p *Peer) ShortOfCredit(size int) bool {
	return size <= eagerLimit.Max && p.credit < size+messageCost
}
