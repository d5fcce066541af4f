package tcp

import (
	"net/netip"
	"time"

	"golang.org/x/sys/unix"
)

// A rank that computes accepts no calls, and once its queue is full (somaxconn) its kernel ignores
// callers just as a vanished host or a firewall would. So each rank also holds a beacon: a port
// that is bound and never listened at. The kernel refuses calls there however busy the rank is,
// and a caller that hears that refusal knows that it has only to wait.

// openBeacon reserves a port.
func (p *Provider) openBeacon() error {
	if p.card.Beacon != 0 {
		return nil
	}
	everywhere := target{address: netip.AddrPortFrom(netip.IPv4Unspecified(), 0)}
	s, err := p.newSocket(everywhere, nil)
	if err != nil {
		return explain(err)
	}
	p.card.Beacon, err = s.bind(everywhere)
	return err
}

// A knock is a call at a beacon.
type knock struct {
	socket *socket // nil if the call could not be made
	began  time.Time
}

func (a *attempt) startKnock(now time.Time) {
	a.knock = &knock{began: now}
	if port := a.dialer.card.Beacon; port != 0 {
		a.knock.socket, _ = a.dialer.link.provider.connect(target{address: netip.AddrPortFrom(a.target.address.Addr(), port)}, nil)
	}
}

func (a *attempt) stopKnock() {
	if a.knock != nil && a.knock.socket != nil {
		a.dialer.link.provider.release(a.knock.socket)
	}
	a.knock = nil
}

// answered reports a refusal once.
func (k *knock) answered() bool {
	if k == nil || k.socket == nil {
		return false
	}
	result, _ := unix.GetsockoptInt(k.socket.fd, unix.SOL_SOCKET, unix.SO_ERROR)
	return unix.Errno(result) == unix.ECONNREFUSED
}

// checkSilence ends an attempt whose host answers neither it nor a knock. It asks the
// kernel first, and gives each knock its time, since this rank may be the one that was busy.
func (a *attempt) checkSilence(now time.Time) {
	if !a.socket.tcp || a.hello == nil && a.greet() {
		return
	}
	d, timeout := a.dialer, a.dialer.link.provider.timeout
	silentFor := func(limit time.Duration) bool {
		return (a.hello == nil || a.socket.unanswered(limit)) && now.Sub(a.heard) > limit
	}
	switch {
	case a.knock.answered():
		a.stopKnock()
		a.heard, d.redials = now, 0
		if a.hello == nil { // the kernel's own tries come ever further apart
			a.close()
			d.call(a.target, now, 0)
		}
	case !silentFor(timeout / 2):
	case a.knock == nil:
		a.startKnock(now)
	case a.socket.remote && silentFor(timeout) && now.Sub(a.knock.began) > timeout/4:
		a.fail(unix.ETIMEDOUT)
	}
}
