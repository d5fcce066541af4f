package ofi

import (
	"fmt"

	"mpigo/provider"
)

// An order is a fetch that the data's owner carries out, with a write and then a signal.
//
// Over a stream, libfabric answers a read before it shows what arrived with the request. When two ranks
// swap long messages, one's own request would then wait behind its answer, and the data go one way at a time.
// No registration is kept there, so each has a key of its own.
type order struct {
	link   *link
	source uint64 // the key of the exposed data
	into   []byte
	target *registration
	done   func()
}

func (l *link) order(from provider.Region, into []byte, done func()) (err error) {
	o := &order{link: l, source: from.Key, into: into, done: done}
	o.target, err = l.provider.cache.acquire(into, remoteWrite)
	if err == nil {
		l.provider.startSoon(o)
	}
	return err
}

func (o *order) start() bool {
	l := o.link
	if l.severed {
		l.provider.cache.release(o.target)
		return true
	}
	at := l.provider.cache.nameOf(o.target, o.into)
	if !l.signal(ordered, o.source, at.Address, at.Key, uint64(len(o.into))) {
		return false
	}
	l.orders[at.Key] = o
	return true
}

// finishOrder takes the signal that the order whose target has this key is filled.
func (l *link) finishOrder(key uint64) {
	if o := l.orders[key]; o != nil {
		delete(l.orders, key)
		l.provider.cache.release(o.target)
		o.done()
	}
}

// An orderedWrite fills an order.
type orderedWrite struct {
	link    *link
	data    []byte
	to      provider.Region
	written bool
}

// takeOrder leaves the writing until Poll has delivered all else, so that this rank's own orders go first.
func (l *link) takeOrder(source uint64, to provider.Region, length uint64) {
	p := l.provider
	if data := p.exposed[source]; length > uint64(len(data)) {
		p.fault = fmt.Errorf("rank %d has asked for %d bytes that were not offered", l.peer, length)
	} else {
		p.deferred = append(p.deferred, &orderedWrite{link: l, data: data[:length], to: to})
	}
}

func (s *orderedWrite) start() bool {
	l, e := s.link, s.link.provider.endpoint
	if !s.written {
		s.written = l.operate(func(b *buffer) int { return e.write(b, s.data, l.handle, s.to) })
	}
	return s.written && l.signal(filled, s.to.Key)
}
