package tcp

import (
	"errors"
	"fmt"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// A target is a TCP address, or else the name of an abstract Unix socket.
type target struct {
	address netip.AddrPort
	name    string
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func (t target) String() string {
	if t.name != "" {
		return "a Unix socket"
	}
	return t.address.String()
}

func (t target) sockaddr() (family int, address unix.Sockaddr) {
	switch ip, port := t.address.Addr(), int(t.address.Port()); {
	case t.name != "":
		return unix.AF_UNIX, &unix.SockaddrUnix{Name: t.name}
	case ip.Is4():
		return unix.AF_INET, &unix.SockaddrInet4{Addr: ip.As4(), Port: port}
	default:
		return unix.AF_INET6, &unix.SockaddrInet6{Addr: ip.As16(), Port: port}
	}
}

// An owner is what uses a socket.
type owner interface {
	// serve does what the socket allows without blocking, and reports whether that was anything.
	serve(sink provider.Sink) (busy bool)
}

// A socket is a descriptor that never blocks.
type socket struct {
	fd     int
	tcp    bool
	remote bool // it leads to another host, which could vanish; this one can only be slow
	owner  owner
	events uint32 // that epoll watches for; 0 if it is not in the set

	unackedSince time.Time // when it was first seen waiting for an acknowledgement that is still missing
}

func (p *Provider) track(s *socket) *socket {
	p.watched[int32(s.fd)] = s
	return s
}

// tcpLongestRetry is TCP_RTO_MAX_MS, which Linux has since 6.15.
const tcpLongestRetry = 44

// newSocket returns a socket for t, with options that accepted sockets inherit too.
func (p *Provider) newSocket(t target, o owner) (*socket, error) {
	family, _ := t.sockaddr()
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	s := &socket{fd: fd, tcp: family != unix.AF_UNIX, owner: o}
	if s.tcp {
		s.remote = !t.address.Addr().IsLoopback()
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	}
	if s.remote {
		probe := max(1, int(p.timeout/time.Second)/6)
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1)
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPIDLE, 2*probe)
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPINTVL, probe)
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPCNT, 8) // unanswered notices first
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, tcpLongestRetry, min(2*probe, 120)*1000)
	}
	if t.address.Addr().IsLoopback() {
		// There is no congestion to model, and an algorithm that paces packets only delays them.
		unix.SetsockoptString(fd, unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno")
	}
	return p.track(s), nil
}

func (p *Provider) connect(t target, o owner) (*socket, error) {
	s, err := p.newSocket(t, o)
	if err != nil {
		return nil, err
	}
	_, address := t.sockaddr()
	if err := unix.Connect(s.fd, address); err != nil && err != unix.EINPROGRESS {
		p.release(s)
		return nil, err
	}
	return s, nil
}

// awaitConnection waits, for so long at most, until a call has been connected or has failed.
func (s *socket) awaitConnection(patience time.Duration) {
	for deadline := time.Now().Add(patience); patience > 0; patience = time.Until(deadline) {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(s.fd), Events: unix.POLLOUT}}, int(patience.Milliseconds())); err != unix.EINTR {
			return
		}
	}
}

func (s *socket) listen(t target) (port uint16, err error) {
	port, err = s.bind(t)
	if err != nil {
		return 0, err
	}
	return port, unix.Listen(s.fd, 1<<16)
}

func (s *socket) bind(t target) (port uint16, err error) {
	_, address := t.sockaddr()
	if err := unix.Bind(s.fd, address); err != nil {
		return 0, err
	}
	switch bound, err := unix.Getsockname(s.fd); bound := bound.(type) {
	case *unix.SockaddrInet4:
		return uint16(bound.Port), nil
	case *unix.SockaddrInet6:
		return uint16(bound.Port), nil
	default:
		return 0, err
	}
}

func (p *Provider) watch(s *socket, events uint32) {
	operation := unix.EPOLL_CTL_MOD
	switch {
	case events == s.events:
		return
	case events == 0:
		operation = unix.EPOLL_CTL_DEL
	case s.events == 0:
		operation = unix.EPOLL_CTL_ADD
	}
	s.events = events
	if err := unix.EpollCtl(p.epoll, operation, s.fd, &unix.EpollEvent{Events: events, Fd: int32(s.fd)}); err != nil {
		p.fault = fmt.Errorf("watching a socket: %w", err)
	}
}

// release closes a socket. It leaves the epoll set first, where a forked child's copy would keep it.
func (p *Provider) release(s *socket) {
	p.watch(s, 0)
	delete(p.watched, int32(s.fd))
	unix.Close(s.fd)
}

// gather reads until *b has size bytes and no further, and reports whether it has.
func (s *socket) gather(b *[]byte, size int) (whole bool, err error) {
	piece := make([]byte, size-len(*b))
	n, err := receive(s.fd, piece)
	*b = append(*b, piece[:n]...)
	return len(*b) == size, err
}

// acknowledged reports whether the peer's host has all that was written, or never will.
func (s *socket) acknowledged() bool {
	if !s.tcp {
		return true
	}
	queued, err := unix.IoctlGetInt(s.fd, unix.SIOCOUTQ)
	return err != nil || queued == 0
}

// acknowledgeNow spares a peer that is settling the wait for a delayed acknowledgement.
func (s *socket) acknowledgeNow() {
	if s.tcp {
		unix.SetsockoptInt(s.fd, unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1)
	}
}

// unanswered reports whether the peer's kernel has ignored data or probes for this long.
// TCP_USER_TIMEOUT would do, but it also cuts off a peer that is only too busy to read.
func (s *socket) unanswered(limit time.Duration) bool {
	if !s.remote {
		return false
	}
	info, err := unix.GetsockoptTCPInfo(s.fd, unix.IPPROTO_TCP, unix.TCP_INFO)
	if err != nil || info.Retransmits+info.Probes == 0 {
		s.unackedSince = time.Time{}
		return false
	}
	// Part of the silence may be from before anything was asked.
	silence := time.Duration(min(info.Last_ack_recv, info.Last_data_recv)) * time.Millisecond
	if time.Since(s.unackedSince) > silence {
		s.unackedSince = time.Now()
	}
	return (info.Retransmits > 1 || info.Probes > 1) && silence > limit && time.Since(s.unackedSince) > limit*3/4
}

var errClosed = errors.New("the other side hung up")

func explain(err error) error {
	if err == unix.EMFILE {
		return fmt.Errorf("%w; a rank needs one for each peer that it talks to, so raise ulimit -n", err)
	}
	return err
}
