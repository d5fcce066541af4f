package ofi

import "slices"

// Sever gives a peer up. A failure that names no peer is put down to the dead from now on.
func (p *Provider) Sever(peer int) {
	l := p.link(peer)
	l.gone, l.severed, l.early = true, true, nil
	p.severed = true
	for key, o := range l.orders {
		delete(l.orders, key)
		p.cache.release(o.target)
	}
	if l.reserved != nil {
		p.recycle(l.reserved)
		l.reserved = nil
	}
	p.losses = slices.DeleteFunc(p.losses, func(pending loss) bool { return pending.link == l || pending.link == nil })
}
