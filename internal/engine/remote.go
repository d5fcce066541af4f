package engine

import (
	"time"

	"mpigo/provider"
)

// A remote is what the engine keeps for a peer whose link is a provider.Remote. There a longer
// eager message goes in one piece, and contiguous data is streamed or fetched and never copied.
type remote struct {
	eagerLimit int
	frameTime  time.Duration

	streamer provider.Streamer // or nil
	eagerOut bool              // the send at the front of the ordered queue is being streamed
	bulkOut  int               // bytes of the share at the front of the bulk queue that are
	inflow   control           // what is left of the accepted data that the peer is streaming
	lent     queue[*Request]   // a send for each body that has yet to be returned, which counts as a missing byte

	holder  provider.Holder            // or nil; its holds count as loans
	fetcher provider.Fetcher           // or nil
	exposed map[uint64]func()          // how to conceal each send that the peer may read
	offered map[uint64]provider.Region // the peer's sends that may be read
}

// remoteCopyLimit is the size up to which copying a message into a frame costs less than avoiding that.
const remoteCopyLimit = 8 << 10

// streamPiece bounds how long other frames wait behind a body.
const streamPiece = 8 << 20

func (e *Engine) newRemote(link provider.Link) *remote {
	far, ok := link.(provider.Remote)
	if !ok {
		return nil
	}
	w := &remote{eagerLimit: far.EagerLimit(), frameTime: far.FrameTime()}
	if e.config.Settings.Value(eagerLimit).Source != "default" {
		w.eagerLimit = e.eagerLimit
	}
	w.streamer, _ = link.(provider.Streamer)
	w.holder, _ = link.(provider.Holder)
	w.fetcher, ok = link.(provider.Fetcher)
	if ok {
		w.exposed, w.offered = map[uint64]func(){}, map[uint64]provider.Region{}
	}
	return w
}

// launchAnywhere puts a send into its link, by the protocol that suits the peer and the size. It reports whether the next send may follow.
func (e *Engine) launchAnywhere(r *Request) bool {
	if r.Peer.remote == nil || r.Size <= remoteCopyLimit {
		return e.launch(r)
	}
	return e.launchRemote(r)
}

func (e *Engine) launchRemote(r *Request) bool {
	p, w := r.Peer, r.Peer.remote
	data, contiguous := r.buffer.Contiguous()
	eager := r.state == queued && r.Size <= w.eagerLimit && p.credit >= r.Size+messageCost
	switch {
	case w.eagerOut:
	case eager && contiguous && w.streamer != nil && r.streamable(data):
		head := &e.heads.offer
		*head = offer{header: r.Envelope.header(openingFrame), size: r.Size}
		if !e.stream(r, bytesOf(head), data) {
			return false
		}
		p.credit -= r.Size + messageCost
		r.state, w.eagerOut = opening, true
		if r.missing > r.Size {
			r.state = sending
		}
	case eager && headerSize+r.Size <= p.maxFrame:
		return e.sendInOneFrame(r)
	case contiguous && w.fetcher != nil:
		return e.sendExposed(r, data)
	default:
		return e.sendOffer(r)
	}
	w.eagerOut = w.streamer.Streaming()
	return !w.eagerOut
}

// streamable looks at a send's pages once. One that is not streamable goes in frames, where a fault can be survived.
func (r *Request) streamable(data []byte) bool {
	if r.pages == unchecked {
		r.pages = unreadablePages
		if readable(data) {
			r.pages = readablePages
		}
	}
	return r.pages == readablePages
}

type pageCheck uint8

const (
	unchecked pageCheck = iota
	readablePages
	unreadablePages
)

// stream sends a body of r's, and reports false if the link is full.
func (e *Engine) stream(r *Request, head, body []byte) bool {
	w := r.Peer.remote
	taken, lent := w.streamer.Stream(head, body, !r.NoZeroCopy)
	if taken {
		r.Peer.sent++
	}
	if lent {
		e.lend(r)
	}
	return taken
}

// lend keeps a send from completing until the link has Returned it.
func (e *Engine) lend(r *Request) {
	e.register(r) // so that Drain waits for it
	r.missing++
	r.Peer.remote.lent.push(r)
}

// hold keeps a send from completing while its frames need this rank's polls to leave, and reports whether they do.
// Otherwise the program could go off to compute, and its receiver would wait for it.
func (e *Engine) hold(r *Request) bool {
	holder := r.Peer.remote.holder
	if holder == nil || r.NoZeroCopy || !holder.Hold() {
		return false
	}
	e.lend(r)
	return true
}

// Returned ends a loan.
func (s *sink) Returned(peer int) bool {
	e := (*Engine)(s)
	if p := e.Peer(peer); p.lost == nil {
		e.accountBytes(p.remote.lent.pop(), 1)
	}
	return !e.awaitedDone
}

func (e *Engine) sendInOneFrame(r *Request) bool {
	p := r.Peer
	frame := p.link.Reserve(headerSize + r.Size)
	if frame == nil {
		return false
	}
	*front[header](frame) = r.Envelope.header(eagerFrame)
	r.buffer.Pack(frame[headerSize:], 0)
	p.commit()
	p.credit -= r.Size + messageCost
	r.state = opening
	if e.hold(r) {
		r.state = sending
	}
	return true
}

// supplyRange moves accepted data into the link while there is room, and reports whether it is all gone.
func (e *Engine) supplyRange(s *acceptedRange) bool {
	w := s.send.Peer.remote
	if w == nil {
		return s.stream(grownPiece)
	}
	data, contiguous := s.send.buffer.Contiguous()
	if !contiguous || w.streamer == nil || !s.send.streamable(data) {
		finished := s.stream(s.send.Peer.maxFrame)
		if finished {
			e.hold(s.send)
		}
		return finished
	}
	for w.bulkOut == 0 || !w.streamer.Streaming() {
		s.offset, w.bulkOut = s.offset+w.bulkOut, 0
		if s.offset == s.end {
			return true
		}
		head, n := &e.heads.control, min(streamPiece, s.end-s.offset)
		*head = control{word: uint64(streamFrame), receiver: s.receiver, offset: s.offset, length: n}
		if !e.stream(s.send, bytesOf(head), data[s.offset:][:n]) {
			break
		}
		w.bulkOut = n
	}
	return false
}

// heads is room for the frames that lead bodies, which would otherwise be allocated.
type heads struct {
	offer   offer
	control control
}

// onRemoteFrame takes the frames that only remote peers send, and reports whether one made sense.
func (e *Engine) onRemoteFrame(p *Peer, k kind, c *control) bool {
	if p.link == nil {
		e.dial(p)
	}
	switch w := p.remote; {
	case w == nil:
		return false
	case k == streamFrame:
		w.inflow = *c
		return c.receiver != 0 && c.length > 0
	case w.fetcher == nil:
		return false
	default:
		o := front[offer](bytesOf(c))
		w.offered[o.sender] = provider.Region{Address: o.address, Key: o.region}
		return e.onOffer(p, o, nil)
	}
}

// arriving says where the peer's body goes: where its stream frame said, or else into the eager message being opened.
func (p *Peer) arriving() control {
	switch {
	case p.remote != nil && p.remote.inflow.length > 0:
		return p.remote.inflow
	case p.opening != nil:
		return control{offset: p.opening.Size - p.opening.missing, length: p.opening.missing}
	}
	return control{}
}

func (p *Peer) arrived(n int) {
	if w := p.remote; w != nil && w.inflow.length > 0 {
		w.inflow.offset, w.inflow.length = w.inflow.offset+n, w.inflow.length-n
	}
}

func (e *Engine) receiverOf(p *Peer, c control) *Request {
	if c.receiver == 0 {
		return p.opening
	}
	return e.transfers[c.receiver]
}

// Space returns the part of a contiguous receive buffer that the peer's body is to fill.
func (s *sink) Space(peer int) []byte {
	e := (*Engine)(s)
	p := e.Peer(peer)
	c := p.arriving()
	r := e.receiverOf(p, c)
	if r == nil || r.Peer != p || r.state != receiving || c.length > r.missing || r.failure != nil {
		return nil
	}
	if data, ok := r.buffer.Contiguous(); ok && uint(c.offset) < uint(len(data)) {
		return data[c.offset:min(len(data), c.offset+c.length)]
	}
	return nil
}

// Filled accounts for bytes that have been read into the Space.
func (s *sink) Filled(peer, n int) bool {
	e := (*Engine)(s)
	p := e.Peer(peer)
	r := e.receiverOf(p, p.arriving())
	p.arrived(n)
	if r == p.opening && n == r.missing {
		p.opening = nil
	}
	e.accountBytes(r, n)
	return !e.awaitedDone
}

// DeliverBody takes a piece of a body that the provider has read into its own memory.
func (s *sink) DeliverBody(peer int, piece []byte) bool {
	e := (*Engine)(s)
	p := e.Peer(peer)
	c := p.arriving()
	p.arrived(len(piece))
	if !e.onData(p, &c, piece) {
		return s.Deliver(peer, nil) // which ends the job
	}
	return !e.awaitedDone
}
