package engine

import (
	"fmt"

	"mpigo/internal/datatype"
	"mpigo/internal/shmem"
)

// Receive starts a receive of the first message that v matches, which only this peer can send; it may be AnyPeer.
func (e *Engine) Receive(r *Request, sender int, v Envelope, b datatype.Buffer) {
	if e.unexpected.oldest != nil {
		if m := e.unexpected.find(v.key()); m != nil {
			e.unexpected.remove(m)
			e.ReceiveClaimed(r, m, b)
			return
		}
	}
	r.Reset()
	r.Envelope, r.Size, r.Peer, r.buffer = v, 0, nil, b
	r.sender, r.receives = int32(sender), true
	if e.Observer != nil {
		e.observe(r, Started)
	}
	if e.hasFailures && e.endIfFailed(r, sender) {
		return
	}
	e.posted.add(r)
	if len(e.withholders.byContext) > 0 {
		e.askWithholders(v.key())
	}
}

// ReceiveClaimed starts the receive of a claimed message, which must not be used again.
func (e *Engine) ReceiveClaimed(r *Request, m *Message, b datatype.Buffer) {
	r.Reset()
	r.Envelope, r.Peer, r.buffer, r.receives = m.Envelope, m.Peer, b, true
	if e.Observer != nil {
		e.observe(r, Started)
	}
	r.matched(m.Peer, m.Envelope, m.Size)
	r.number = m.number
	if m.unreadable {
		r.fail(senderFailed(m.Envelope))
	}
	if m.Peer.lost != nil && len(m.data) < m.Size {
		e.endWith(r, m.Peer.lost)
	} else if m.sender != 0 {
		e.answerOffer(r, m.sender, m.address, m.data)
	} else {
		if m.Peer.early == m {
			m.Peer.early, m.Peer.opening = nil, r
		}
		e.receiveEager(r, m.data)
	}
	e.unexpected.recycle(m)
}

func (r *Request) matched(p *Peer, v Envelope, size int) {
	r.Envelope, r.Size, r.Peer, r.state, r.missing = v, size, p, receiving, size
	r.number = p.traffic.Arrived.Messages
	if p.engine.Observer != nil {
		p.engine.observe(r, Matched)
	}
}

// store unpacks the part of data, which starts at offset in the message, that fits the buffer. It may overwrite data.
func (r *Request) store(data []byte, offset int) {
	if r.failure == nil {
		r.failure = Try(func() { r.unpack(data, offset) })
	}
}

func (r *Request) unpack(data []byte, offset int) {
	if n := min(len(data), r.buffer.Size()-offset); n > 0 {
		r.buffer.UnpackAndDirty(data[:n], offset)
	}
}

func (e *Engine) receiveEager(r *Request, data []byte) {
	r.store(data, 0)
	e.returnCredit(r.Peer, r.Size+messageCost)
	e.accountBytes(r, len(data))
}

// returnCredit gives a sender its credit back, in batches.
func (e *Engine) returnCredit(p *Peer, credit int) {
	p.owed += credit
	if p.owed >= e.creditWindow>>2 {
		e.sendCredit(p)
	}
}

//go:noinline
func (e *Engine) sendCredit(p *Peer) {
	e.sendControl(p, creditFrame, control{length: p.owed})
	p.owed = 0
}

// A sink is the engine as its providers see it.
type sink Engine

// Deliver acts on one frame. The usual one, a whole message that fits its receive, is dealt with in line.
func (s *sink) Deliver(peer int, frame []byte) bool {
	e := (*Engine)(s)
	p := e.Peer(peer)
	p.received++
	if len(frame) < headerSize || kind(frame[0]) != eagerFrame {
		if !e.onOtherFrame(p, frame) {
			e.refuseFrame(peer, len(frame))
		}
		return !e.awaitedDone
	}
	h, data := front[header](frame), frame[headerSize:]
	p.traffic.Arrived.add(len(data))
	r := e.posted.take(h.key)
	if r == nil {
		m := e.unexpected.add(p, h, len(data), len(data))
		m.data = append(m.data, data...)
		return !e.awaitedDone
	}
	r.Envelope, r.Size, r.Peer = h.envelope(), len(data), p
	if into, ok := r.buffer.Contiguous(); ok && len(data) <= shmem.LineSize {
		r.storeLine(into, data)
	} else {
		r.store(data, 0)
	}
	e.returnCredit(p, len(data)+messageCost)
	e.complete(r)
	return !e.awaitedDone
}

func (e *Engine) refuseFrame(peer, size int) {
	e.config.Fatal(fmt.Errorf("rank %d sent a malformed frame of %d bytes; do all ranks run one version of mpigo?", peer, size))
}

// onOtherFrame reports whether the frame made sense.
func (e *Engine) onOtherFrame(p *Peer, frame []byte) bool {
	if len(frame) < wordSize || shortestFrame[frame[0]] == 0 || len(frame) < shortestFrame[frame[0]] {
		return false
	}
	switch k := kind(frame[0]); k {
	case openingFrame:
		return e.onOpening(p, front[offer](frame), frame[offerSize:])
	case offerFrame:
		return e.onOffer(p, front[offer](frame), frame[offerSize:])
	case withdrawFrame:
		e.onWithdraw(p, front[offer](frame))
		return true
	case withholdingFrame:
		e.onWithholding(p, front[header](frame))
		return true
	case releaseFrame:
		e.onRelease(p, front[header](frame))
		return true
	case dataFrame:
		return e.onData(p, front[control](frame), frame[controlSize:])
	case activeFrame:
		return e.onActive(p, frame)
	default:
		return e.onControl(p, k, front[control](frame))
	}
}

func (e *Engine) onOpening(p *Peer, o *offer, data []byte) bool {
	if o.size < len(data) || o.size > eagerLimit.Max || p.opening != nil || p.early != nil {
		return false
	}
	p.traffic.Arrived.add(o.size)
	partial := len(data) < o.size
	if r := e.posted.take(o.key); r != nil {
		if partial {
			p.opening = r
		}
		r.matched(p, o.envelope(), o.size)
		e.receiveEager(r, data)
		return true
	}
	m := e.unexpected.add(p, &o.header, o.size, o.size)
	m.data = append(m.data, data...)
	if partial {
		p.early = m
	}
	return true
}

func (e *Engine) onData(p *Peer, c *control, data []byte) bool {
	r := p.opening
	if c.receiver != 0 {
		r = e.transfers[c.receiver]
	} else if m := p.early; m != nil {
		m.data, m.unreadable = append(m.data, data...), m.unreadable || c.unreadable
		if len(m.data) >= m.Size {
			p.early = nil
		}
		return len(m.data) <= m.Size
	}
	if r == nil || r.Peer != p || r.state != receiving || len(data) > r.missing || c.offset < 0 {
		return false
	}
	if r == p.opening && len(data) == r.missing {
		p.opening = nil
	}
	if c.unreadable {
		r.fail(senderFailed(r.Envelope))
	}
	r.store(data, c.offset)
	e.accountBytes(r, len(data))
	return true
}
