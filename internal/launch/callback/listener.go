package callback

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Listener takes the calls of some agents, and closes its port after the last.
type Listener struct {
	// Arguments tell an agent how to call.
	Arguments []string
	// Lines has a line for each host that is expected.
	Lines map[string]*Line
}

// Listen opens a port for the agents of these hosts, which find the secret in the named variable.
// ports is a range such as "50000:50100", or "" for any.
func Listen(hosts []string, variable, secret, ports string) (*Listener, error) {
	salt := rand.Text()
	config, err := tlsConfig(secret, salt)
	if err != nil {
		return nil, err
	}
	own, err := net.InterfaceAddrs()
	if err != nil {
		return nil, err
	}
	port, err := listenWithin(ports)
	if err != nil {
		return nil, err
	}
	var addresses []string
	for _, address := range own {
		if ip := address.(*net.IPNet).IP; !ip.IsLinkLocalUnicast() {
			addresses = append(addresses, (&net.TCPAddr{IP: ip, Port: port.Addr().(*net.TCPAddr).Port}).String())
		}
	}
	l := &Listener{Arguments: []string{strings.Join(addresses, ","), variable, salt}, Lines: map[string]*Line{}}
	for _, host := range hosts {
		l.Lines[host] = &Line{decided: make(chan struct{})}
	}
	go l.accept(tls.NewListener(port, config))
	go func() {
		for _, line := range l.Lines {
			<-line.decided
		}
		port.Close()
	}()
	return l, nil
}

func listenWithin(ports string) (port net.Listener, err error) {
	first, last := 0, 0
	if ports != "" {
		_, err = fmt.Sscanf(strings.ReplaceAll(ports, "-", ":"), "%d:%d", &first, &last)
	}
	if err != nil || first > last || last > 65535 {
		return nil, fmt.Errorf("%q is not a range of ports such as 50000:50100", ports)
	}
	for number := first; number <= last; number++ {
		port, err = net.Listen("tcp", ":"+strconv.Itoa(number))
		if err == nil {
			break
		}
	}
	return port, err
}

func (l *Listener) accept(port net.Listener) {
	for {
		switch conn, err := port.Accept(); {
		case err == nil:
			go l.admit(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(100 * time.Millisecond) // until a descriptor is free
		}
	}
}

func (l *Listener) admit(conn net.Conn) {
	conn.SetDeadline(time.Now().Add(patience))
	name, err := readName(conn)
	conn.SetDeadline(time.Time{})
	if line := l.Lines[name]; err != nil || line == nil || !line.decide(conn) {
		conn.Close()
	}
}

func readName(conn net.Conn) (string, error) {
	var length [1]byte
	if _, err := io.ReadFull(conn, length[:]); err != nil {
		return "", err
	}
	name := make([]byte, length[0])
	_, err := io.ReadFull(conn, name)
	return string(name), err
}

// A Line is the connection to one agent. Reads and writes wait until that has called.
type Line struct {
	once    sync.Once
	decided chan struct{} // closed when conn has its final value
	conn    net.Conn      // nil if the agent was given up
}

// decide reports whether this is the first decision, which stands.
func (l *Line) decide(conn net.Conn) (first bool) {
	l.once.Do(func() {
		l.conn, first = conn, true
		close(l.decided)
	})
	return first
}

// GiveUp ends the line unless the agent has called.
func (l *Line) GiveUp() { l.decide(nil) }

func (l *Line) Read(p []byte) (int, error) {
	<-l.decided
	if l.conn == nil {
		return 0, io.EOF
	}
	return l.conn.Read(p)
}

func (l *Line) Write(p []byte) (int, error) {
	<-l.decided
	if l.conn == nil {
		return 0, io.ErrClosedPipe
	}
	return l.conn.Write(p)
}

// Close never waits, as TLS's own would for a host that has vanished.
func (l *Line) Close() error {
	l.GiveUp()
	if l.conn == nil {
		return nil
	}
	return l.conn.(*tls.Conn).NetConn().Close()
}
