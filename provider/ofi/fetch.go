package ofi

import (
	"errors"

	"mpigo/provider"
)

var errNoRMA = errors.New("the provider has no RMA")

// Expose registers data for the peer to read.
func (l *link) Expose(data []byte) (provider.Region, func(), error) {
	p, e := l.provider, l.provider.endpoint
	if !e.rma {
		return provider.Region{}, nil, errNoRMA
	}
	if !e.hardware() {
		touch(data, false)
	}
	r, err := p.cache.acquire(data, remoteRead)
	if err != nil {
		p.log.Printf(provider.Warn, "sending a message in pieces: %v", err)
		return provider.Region{}, nil, err
	}
	exposed := p.cache.nameOf(r, data)
	p.exposures++
	if e.overStream() {
		p.exposed[exposed.Key] = data
	}
	return exposed, func() {
		p.exposures--
		delete(p.exposed, exposed.Key)
		p.cache.release(r)
	}, nil
}

// touch meets a protected page here, where that is a fault that the program can handle. In the kernel's
// copy it would break the connection. Hardware refuses to register such a page, and frames then meet it.
//
//go:noinline
func touch(data []byte, writing bool) (sum byte) {
	const page = 4096
	for at := 0; at < len(data); at += page - int(addressOf(data[at:])%page) {
		if writing {
			data[at] = 0
		}
		sum += data[at]
	}
	return sum
}

// A fetch reads a region, in as many reads as the provider's size limit takes.
type fetch struct {
	link  *link
	from  provider.Region
	into  []byte // what is left
	local *registration
	done  func()
}

// Fetch starts to read the peer's region.
func (l *link) Fetch(from provider.Region, into []byte, done func()) (err error) {
	f, e := &fetch{link: l, from: from, into: into, done: done}, l.provider.endpoint
	if !e.rma {
		return errNoRMA
	}
	if !e.hardware() {
		touch(into, true)
	}
	if e.overStream() && len(into) <= longestRead {
		return l.order(from, into, done)
	}
	if e.registerLocal || e.hardware() { // or else the provider would register it, through its own cache
		f.local, err = l.provider.cache.acquire(into, localRead)
		if err != nil {
			return err
		}
	}
	l.provider.startSoon(f)
	return nil
}

// longestRead is below the limits that providers have and do not always state.
const longestRead = 1 << 30

func (f *fetch) piece() []byte {
	return f.into[:min(len(f.into), f.link.provider.endpoint.maxMessage, longestRead)]
}

// start posts the next read, and reports false if it has to be tried again.
func (f *fetch) start() bool {
	l := f.link
	return l.operate(func(b *buffer) int {
		b.fetch = f
		return l.provider.endpoint.read(b, f.piece(), f.local, l.handle, f.from.Address, f.from.Key)
	})
}

// advance goes on after a read has completed.
func (f *fetch) advance() {
	n := len(f.piece())
	f.into, f.from.Address = f.into[n:], f.from.Address+uint64(n)
	if len(f.into) > 0 {
		f.link.provider.startSoon(f)
		return
	}
	if f.local != nil {
		f.link.provider.cache.release(f.local)
	}
	f.done()
}
