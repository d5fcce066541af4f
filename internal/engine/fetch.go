package engine

import "mpigo/provider"

// Over a provider.Fetcher the sender exposes a contiguous message and the receiver reads it in
// the background, then says that it has taken it. Any answer to the offer ends the exposure.
// A buffer that faults at either end sends the message in frames, where both requests can still end.

func (e *Engine) sendExposed(r *Request, data []byte) bool {
	p := r.Peer
	frame := p.link.Reserve(offerSize)
	if frame == nil {
		return false
	}
	var region provider.Region
	var conceal func()
	var err error
	if fault := Try(func() { region, conceal, err = p.remote.fetcher.Expose(data) }); fault != nil || err != nil {
		return e.sendOffer(r)
	}
	o := offer{header: r.Envelope.header(exposedFrame), size: r.Size, sender: e.register(r), address: region.Address, region: region.Key}
	*front[offer](frame) = o
	p.commit()
	p.remote.exposed[o.sender], r.state = conceal, offered
	return true
}

// fetchExposed starts to read a whole message, and reports whether it could.
func (e *Engine) fetchExposed(r *Request, sender uint64) bool {
	p, size := r.Peer, r.Size
	if p.remote == nil {
		return false
	}
	region, exposed := p.remote.offered[sender]
	e.register(r) // so that Flush waits for it
	into, contiguous := r.buffer.Contiguous()
	if !exposed || !contiguous || len(into) < size {
		return false
	}
	done := func() {
		if p.lost == nil {
			e.sendControl(p, takenFrame, control{sender: sender, length: size})
			e.accountBytes(r, size)
		}
	}
	started := false
	Try(func() { started = p.remote.fetcher.Fetch(region, into[:size], done) == nil })
	return started
}

// forgetOffer notes that the peer's offer has had its answer.
func (p *Peer) forgetOffer(sender uint64) {
	if p.remote != nil {
		delete(p.remote.offered, sender)
	}
}

// conceal notes that our offer has had its answer.
func (p *Peer) conceal(sender uint64) {
	if p.remote == nil {
		return
	}
	if conceal := p.remote.exposed[sender]; conceal != nil {
		delete(p.remote.exposed, sender)
		conceal()
	}
}
