package tcp

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// mostNewCallers bounds the descriptors that callers who have proved nothing can hold.
const mostNewCallers = 64

// ListenLocally lets processes of other jobs on this host call. It opens no network port.
func (p *Provider) ListenLocally() error {
	if p.card.Listening {
		return nil
	}
	_, err := p.listen(target{name: p.card.socketName()})
	p.card.Listening = err == nil
	return err
}

// ListenOnLoopback lets this job's ranks on this host call through TCP.
func (p *Provider) ListenOnLoopback() (err error) {
	p.card.Port, err = p.listen(target{address: netip.AddrPortFrom(loopback, 0)})
	if err != nil {
		return err
	}
	return p.openBeacon()
}

// ListenOnNetwork lets other hosts call, on the interfaces that the settings allow.
func (p *Provider) ListenOnNetwork() error {
	if len(p.card.Addresses) > 0 {
		return nil
	}
	addresses, err := p.offered()
	if err != nil {
		return err
	}
	// One port serves all addresses. It is free on the first, and seldom taken on another.
	for range 16 {
		if err = p.listenAtAll(append(slices.Clip(addresses), loopback)); !errors.Is(err, unix.EADDRINUSE) {
			break
		}
	}
	if err != nil {
		return err
	}
	p.card.Addresses = addresses
	p.log.Printf(provider.Info, "listening on port %d of %v", p.card.Port, addresses)
	return p.openBeacon()
}

func (p *Provider) listenAtAll(addresses []netip.Addr) (err error) {
	before, port := len(p.listeners), uint16(0)
	for i, address := range addresses {
		if slices.Contains(addresses[:i], address) {
			continue
		}
		got, err := p.listen(target{address: netip.AddrPortFrom(address, port)})
		if errors.Is(err, unix.EADDRNOTAVAIL) && i > 0 {
			continue // such as a loopback interface that is down
		}
		if err != nil {
			for _, s := range p.listeners[before:] {
				p.release(s)
			}
			p.listeners = p.listeners[:before]
			return err
		}
		port = got
	}
	p.card.Port = port
	return nil
}

// A listener takes calls at one address.
type listener struct {
	provider *Provider
	socket   *socket
}

func (p *Provider) listen(t target) (port uint16, err error) {
	l := &listener{provider: p}
	l.socket, err = p.newSocket(t, l)
	if err == nil {
		port, err = l.socket.listen(t)
		if err != nil {
			p.release(l.socket)
		}
	}
	if err != nil {
		return 0, fmt.Errorf("listening at %v: %w", t, explain(err))
	}
	p.listeners = append(p.listeners, l.socket)
	p.watch(l.socket, unix.EPOLLIN)
	return port, nil
}

func (l *listener) serve(provider.Sink) (busy bool) {
	p := l.provider
	for range mostNewCallers {
		fd, _, err := unix.Accept4(l.socket.fd, unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC)
		exhausted := err == unix.EMFILE || err == unix.ENFILE
		switch {
		case exhausted && len(p.newCallers) > 0:
			p.newCallers[0].dismiss("descriptors have run out")
		case exhausted:
			p.fault = fmt.Errorf("accepting a connection: %w", explain(err))
			return busy
		case err != nil:
			return busy // there is no caller, or it has hung up
		default:
			s := &newCaller{provider: p, since: time.Now()}
			s.socket = p.track(&socket{fd: fd, tcp: l.socket.tcp, remote: l.socket.remote, owner: s})
			p.newCallers = append(p.newCallers, s)
			p.watch(s.socket, unix.EPOLLIN)
			busy = s.serve(nil) || busy
			if len(p.newCallers) > mostNewCallers {
				p.newCallers[0].dismissIfSilent()
			}
		}
	}
	return busy
}

// A newCaller is a caller that has yet to prove the secret.
type newCaller struct {
	provider *Provider
	socket   *socket
	since    time.Time
	hello    []byte
}

func (s *newCaller) serve(provider.Sink) (busy bool) {
	p := s.provider
	whole, err := s.socket.gather(&s.hello, helloSize)
	if err != nil {
		s.dismiss(err.Error())
	}
	if !whole {
		return false
	}
	from, ok := checkHello(s.hello, p.card)
	if ok && bytes.HasPrefix(s.hello, []byte(probeVersion)) {
		send(s.socket.fd, newAnswer(welcome, s.hello, p.card.Secret), nil)
		s.leave()
		p.release(s.socket)
		return true
	}
	peer := 0
	if ok {
		peer, ok = p.directory.Number(from)
	}
	if !ok {
		s.dismiss("it did not prove the job's secret")
		return false
	}
	s.leave()
	s.admit(peer, from)
	return true
}

// admit answers a proven caller. Of two calls that cross, both sides keep the one from the lesser ID.
func (s *newCaller) admit(peer int, from ID) {
	p := s.provider
	l, v := p.links[peer], welcome
	if l == nil {
		l = p.newLink(peer)
	} else if l.state != dialing || p.card.ID.before(from) && l.dialer.greeted() {
		v = crossed
	}
	send(s.socket.fd, newAnswer(v, s.hello, p.card.Secret), nil) // if it fails, so does the next read
	if v == crossed {
		p.release(s.socket)
		return
	}
	p.log.Printf(provider.Trace, "peer %d has connected", peer)
	l.adopt(s.socket, 0)
}

// dismissIfSilent dismisses a new caller unless its hello has come.
func (s *newCaller) dismissIfSilent() {
	s.serve(nil)
	if slices.Contains(s.provider.newCallers, s) {
		s.dismiss("it stayed silent")
	}
}

func (s *newCaller) leave() {
	s.provider.newCallers = slices.DeleteFunc(s.provider.newCallers, func(other *newCaller) bool { return other == s })
}

func (s *newCaller) dismiss(why string) {
	s.provider.log.Printf(provider.Warn, "dropped a caller: %s", why)
	s.leave()
	s.provider.release(s.socket)
}
