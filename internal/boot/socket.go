package boot

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A socket is a descriptor that blocks in the calling thread and raises no SIGPIPE.
type socket int

func (s socket) Read(p []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(s), p); {
		case err == unix.EINTR:
		case err == unix.EAGAIN:
			unix.Poll([]unix.PollFd{{Fd: int32(s), Events: unix.POLLIN}}, -1)
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (s socket) Write(p []byte) (int, error) {
	for written := 0; written < len(p); {
		n, err := unix.SendmsgN(int(s), p[written:], nil, nil, unix.MSG_NOSIGNAL)
		if err != nil && err != unix.EINTR {
			return written, err
		}
		written += n
	}
	return len(p), nil
}

// dial connects to "host:port". Package net is too heavy to bring along for this one use.
func dial(address string) (int, error) {
	colon := strings.LastIndexByte(address, ':')
	port, err := strconv.Atoi(address[colon+1:])
	if colon < 0 || err != nil {
		return -1, errors.New("it is not host:port")
	}
	err = fmt.Errorf("%s has no address", address[:colon])
	for _, ip := range resolve(address[:colon]) {
		family, peer := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Port: port, Addr: ip.As16()})
		if ip.Is4() {
			family, peer = unix.AF_INET, &unix.SockaddrInet4{Port: port, Addr: ip.As4()}
		}
		var fd int
		fd, err = unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			continue
		}
		for err = unix.EINTR; err == unix.EINTR; {
			err = unix.Connect(fd, peer)
		}
		if err == nil {
			unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
			return fd, nil
		}
		unix.Close(fd)
	}
	return -1, err
}

// resolve knows the usual case, Hydra's proxy on this very host, and asks the system about others.
func resolve(host string) (ips []netip.Addr) {
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return []netip.Addr{ip}
	}
	if own, _ := os.Hostname(); host == own || host == "localhost" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	answer, _ := exec.Command("getent", "hosts", "--", host).Output()
	for word := range strings.FieldsSeq(string(answer)) {
		if ip, err := netip.ParseAddr(word); err == nil {
			ips = append(ips, ip)
		}
	}
	return ips
}
