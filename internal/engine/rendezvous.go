package engine

import "mpigo/internal/datatype"

// A rendezvous starts with the sender's offer, its request to send (RTS). Once it has a receive, the receiver accounts
// for every byte: it accepts a range (clear to send, CTS), which the sender then supplies in data frames, or it says
// that it has taken so many itself. Each side is done when nothing is missing.

func (e *Engine) onOffer(p *Peer, o *offer, data []byte) bool {
	if o.sender == 0 || o.size < 0 || len(data) != 0 && len(data) != o.size {
		return false
	}
	p.traffic.Arrived.add(o.size)
	if r := e.posted.take(o.key); r != nil {
		r.matched(p, o.envelope(), o.size)
		e.answerOffer(r, o.sender, o.address, data)
		return true
	}
	m := e.unexpected.add(p, &o.header, o.size, len(data))
	m.data, m.sender, m.address = append(m.data, data...), o.sender, o.address
	return true
}

func (e *Engine) answerOffer(r *Request, sender, address uint64, data []byte) {
	p, wanted := r.Peer, r.Received()
	taken := r.Size - wanted
	switch {
	case len(data) == r.Size || wanted == 0:
		r.store(data, 0)
		e.returnCredit(p, len(data))
		taken = r.Size
	case p.ID == e.config.Rank && Try(func() { datatype.Copy(r.buffer, e.transfers[sender].buffer) }) == nil:
		taken = r.Size
	case e.fetchExposed(r, sender):
	default:
		taken += e.copyOrAccept(r, sender, address, wanted)
	}
	p.forgetOffer(sender)
	if taken > 0 || r.Size == 0 {
		e.sendControl(p, takenFrame, control{sender: sender, length: taken})
	}
	e.accountBytes(r, taken)
}

// copyOrAccept gets the first wanted bytes of an offered message under way, and returns how many it has copied itself.
func (e *Engine) copyOrAccept(r *Request, sender, address uint64, wanted int) (copied int) {
	p := r.Peer
	if into, ok := r.buffer.Contiguous(); ok && address != 0 && wanted > e.directLimit {
		copied = e.copyDirectly(p, address, into[:wanted])
	}
	if copied < wanted {
		e.sendControl(p, acceptFrame, control{sender: sender, receiver: e.register(r), offset: copied, length: wanted - copied})
	}
	return copied
}

func (e *Engine) onControl(p *Peer, k kind, c *control) bool {
	if k == creditFrame {
		p.credit += c.length
		return true
	}
	if k == streamFrame || k == exposedFrame {
		return e.onRemoteFrame(p, k, c)
	}
	r := e.transfers[c.sender]
	if r == nil || r.Peer != p || r.state < offered || c.length < 0 || c.length > r.missing || c.offset < 0 || c.offset > r.Size-c.length {
		return false
	}
	r.state = sending
	p.conceal(c.sender)
	switch k {
	case withdrawnFrame:
		e.cancelled(r)
	case takenFrame:
		e.accountBytes(r, c.length)
	case acceptFrame:
		p.bulk.push(acceptedRange{send: r, receiver: c.receiver, offset: c.offset, end: c.offset + c.length, length: c.length})
		e.push(p)
	}
	return true
}

// onWithdraw cancels an offer unless a receive has matched it, whose answer is then on its way.
func (e *Engine) onWithdraw(p *Peer, o *offer) {
	m := e.unexpected.findOffer(o.key, p, o.sender)
	if m == nil {
		return
	}
	e.unexpected.remove(m)
	p.forgetOffer(o.sender)
	e.returnCredit(p, len(m.data))
	e.unexpected.recycle(m)
	e.sendControl(p, withdrawnFrame, control{sender: o.sender})
}
