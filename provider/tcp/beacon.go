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

// A beaconCall is a call at a beacon.
type beaconCall struct {
	socket *socket // nil if the call could not be made
	began  time.Time
}

func (a *attempt) startBeaconCall(now time.Time) {
	a.beaconCall = &beaconCall{began: now}
	if port := a.dialer.card.Beacon; port != 0 {
		a.beaconCall.socket, _ = a.dialer.link.provider.connect(target{address: netip.AddrPortFrom(a.target.address.Addr(), port)}, nil)
	}
}

func (a *attempt) stopBeaconCall() {
	if a.beaconCall != nil && a.beaconCall.socket != nil {
		a.dialer.link.provider.release(a.beaconCall.socket)
	}
	a.beaconCall = nil
}

// answered reports a refusal once.
func (k *beaconCall) answered() bool {
	if k == nil || k.socket == nil {
		return false
	}
	result, _ := unix.GetsockoptInt(k.socket.fd, unix.SOL_SOCKET, unix.SO_ERROR)
	return unix.Errno(result) == unix.ECONNREFUSED
}

// checkSilence ends an attempt whose host answers neither it nor a call at its beacon. It asks the
// kernel first, and gives each such call its time, since this rank may be the one that was busy.
func (a *attempt) checkSilence(now time.Time) {
	if !a.socket.tcp || a.hello == nil && a.greet() {
		return
	}
	d, timeout := a.dialer, a.dialer.link.provider.timeout
	silentFor := func(limit time.Duration) bool {
		return (a.hello == nil || a.socket.unanswered(limit)) && now.Sub(a.heard) > limit
	}
	switch {
	case a.beaconCall.answered():
		a.stopBeaconCall()
		a.heard, d.redials = now, 0
		if a.hello == nil { // the kernel's own tries come ever further apart
			a.close()
			d.call(a.target, now, 0)
		}
	case !silentFor(timeout / 2):
	case a.beaconCall == nil:
		a.startBeaconCall(now)
	case a.socket.remote && silentFor(timeout) && now.Sub(a.beaconCall.began) > timeout/4:
		a.fail(unix.ETIMEDOUT)
	}
}
