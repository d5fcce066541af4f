package tcp

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

type state uint8

const (
	dialing state = iota
	open
	gone // frames are dropped
)

const (
	// earlyBytes is how much may be committed before the peer has answered the hello.
	earlyBytes = 256 << 10
	// firstRead bounds a read that may run into a body, which would then have to be copied.
	firstRead = 20 << 10
	// readsPerTurn bounds one connection's share of a poll.
	readsPerTurn = 8
)

// A link is all that concerns one peer.
type link struct {
	provider  *Provider
	state     state
	socket    *socket // while open
	dialer    *dialer // while dialing
	watchOnly bool    // nothing is sent, and only the loss of the peer's host matters
	probe     bool    // it ends with the greetings, and is not the peer's link
	decoder

	staged  []byte // the record that was last reserved
	unsent  []byte // what the socket has not taken; while dialing, all that was committed
	body    []byte // the caller's memory, which follows unsent
	lending bool   // that body is lent
	touched bool   // the last write met a page that the kernel could not read, but we could
	settled bool   // the last record was a farewell
	cause   error  // why writing has failed, or the peer is gone
}

func (p *Provider) newLink(peer int) *link {
	p.links[peer] = &link{provider: p, decoder: decoder{peer: peer}}
	return p.links[peer]
}

func (l *link) MaxFrame() int            { return maxFrame }
func (l *link) EagerLimit() int          { return l.provider.eagerLimit }
func (l *link) FrameTime() time.Duration { return provider.SocketFrameTime }
func (l *link) Streaming() bool          { return l.body != nil }

func (l *link) waiting() bool { return len(l.unsent) > 0 || l.body != nil }

// full holds frames back until a socket would take them, so that a blocking send keeps polling till then.
func (l *link) full() bool {
	if l.state == dialing {
		return !l.dialer.greeted() || len(l.unsent) >= earlyBytes || l.body != nil
	}
	return l.waiting()
}

func (l *link) Reserve(size int) []byte {
	if l.full() {
		return nil
	}
	if cap(l.staged) < prefixSize+size {
		l.staged = slices.Grow([]byte(nil), max(2*cap(l.staged), prefixSize+size, 256))
	}
	l.staged = l.staged[:prefixSize+size]
	putPrefix(l.staged, size, 0, false)
	return l.staged[prefixSize:]
}

func (l *link) Commit() { l.send(l.staged, nil) }

func (l *link) Stream(head, body []byte, mayLend bool) (taken, lent bool) {
	frame := l.Reserve(len(head))
	if frame == nil {
		return false, false
	}
	copy(frame, head)
	l.lending = mayLend && l.lends(len(body))
	putPrefix(l.staged, len(head), len(body), l.lending)
	l.send(l.staged, body)
	if l.lending {
		l.loans++
	}
	return true, l.lending
}

// send puts a record on its way. The link is not full.
func (l *link) send(record, body []byte) {
	l.settled = false
	switch l.state {
	case open:
		record, body = l.write(record, body)
		if len(record) > 0 || body != nil {
			l.unsent = append(l.unsent[:0], record...)
			l.body = body
			l.rewatch()
		}
	case dialing:
		l.unsent = append(l.unsent, record...)
		if len(body) <= maxFrame {
			l.unsent = append(l.unsent, body...)
		} else {
			l.body = body
		}
		l.dialer.sendEarly()
	}
}

// write returns what the socket does not take. It leaves a broken connection for the
// reading side to end, since frames from the peer may still be waiting there.
func (l *link) write(first, second []byte) (restOfFirst, restOfSecond []byte) {
	var n int
	var err error
	if l.lending && second != nil {
		n, err = l.spliceBody(first, second)
	} else {
		n, err = send(l.socket.fd, first, second)
	}
	switch {
	case err == unix.EFAULT && !l.touched:
		touch(second) // a handler of the program's may open the pages, and then the rest goes at the next poll
		l.touched, n = true, max(n, 0)
	case err != nil:
		if l.cause == nil {
			l.cause = err
			unix.Shutdown(l.socket.fd, unix.SHUT_RDWR)
		}
		return nil, nil
	default:
		l.touched = false
	}
	switch {
	case n == len(first)+len(second):
		return nil, nil
	case n < len(first):
		return first[n:], second
	}
	return nil, second[n-len(first):]
}

// touch reads memory that the kernel could not, so that a bad buffer faults as it would in any copy.
func touch(b []byte) int { return bytes.Count(b, []byte{0}) }

func (l *link) flush() (moved bool) {
	before := len(l.unsent) + len(l.body)
	l.unsent, l.body = l.write(l.unsent, l.body)
	if !l.waiting() {
		l.rewatch()
	}
	return len(l.unsent)+len(l.body) < before
}

func (l *link) rewatch() {
	var events uint32
	if !l.provider.readsDirectly() {
		events = unix.EPOLLIN
		if l.waiting() {
			events |= unix.EPOLLOUT
		}
	}
	l.provider.watch(l.socket, events)
}

// serve writes and reads what an open connection allows.
func (l *link) serve(sink provider.Sink) (busy bool) {
	if l.waiting() {
		busy = l.flush()
	}
	for range readsPerTurn {
		n, more, err := l.read(sink)
		if err != nil {
			l.end(err)
			return true
		}
		busy = busy || n > 0
		if !more {
			break
		}
	}
	l.sendReceipts()
	return busy
}

// read makes one system call, and reports whether another is worth making now.
func (l *link) read(sink provider.Sink) (n int, more bool, err error) {
	into := l.provider.arrivals
	if l.decoder.body > 0 {
		bodies := sink.(provider.BodySink)
		if space := bodies.Space(l.peer); len(space) > 0 {
			space = space[:min(len(space), l.decoder.body)]
			n, err = receive(l.socket.fd, space)
			if err != unix.EFAULT { // or else the copy below faults
				l.advance(n)
				return n, n > 0 && bodies.Filled(l.peer, n) && n == len(space), err
			}
		}
	} else if len(l.partial) == 0 {
		into = into[:firstRead]
	}
	n, err = receive(l.socket.fd, into)
	if n == 0 {
		return 0, false, err
	}
	more, err = l.feed(into[:n], sink)
	if l.farewell {
		l.socket.acknowledgeNow()
	}
	return n, more && n == len(into), err
}

// adopt makes s, whose greetings are done, the link's connection. It has taken sent bytes of the early ones.
func (l *link) adopt(s *socket, sent int) {
	p := l.provider
	l.stopDialing()
	l.state, l.socket, l.unsent, s.owner = open, s, l.unsent[sent:], l
	p.open = append(p.open, l)
	if len(p.open) == fewConnections+1 {
		p.rewatch()
	}
	l.rewatch()
	if l.waiting() {
		l.flush()
	}
}

var errFinished = errors.New("it has finished with MPI")

func (l *link) disconnect() {
	p := l.provider
	p.release(l.socket)
	p.open = slices.DeleteFunc(p.open, func(other *link) bool { return other == l })
	if len(p.open) == fewConnections {
		p.rewatch()
	}
}

// end closes an open connection on which reading has failed.
func (l *link) end(err error) {
	p := l.provider
	l.disconnect()
	if err == errClosed && l.cause != nil {
		err = l.cause // a write has taken the socket's error
	}
	switch {
	case l.finished() || l.watchOnly && (err == errClosed || err == unix.ECONNRESET):
		l.drop(errFinished)
	case err == errClosed || err == unix.ECONNRESET || err == unix.EPIPE:
		l.lose(errors.New("it ended without finalising MPI"))
	case err == unix.ETIMEDOUT || err == unix.EHOSTUNREACH || err == unix.ENETUNREACH:
		l.lose(fmt.Errorf("its host has not answered for %v (MPIGO_NETWORK_TIMEOUT)", p.timeout))
	default:
		l.lose(err)
	}
}

func (l *link) drop(cause error) {
	l.provider.log.Printf(provider.Trace, "peer %d is gone: %v", l.peer, cause)
	l.stopDialing()
	l.cancelLoans()
	l.state, l.cause = gone, cause
	l.socket, l.staged, l.unsent, l.body, l.partial = nil, nil, nil, nil, nil
}

// settle reports whether the peer's host has everything, the farewell included. Exiting sooner
// could lose data: a socket that is closed with unread bytes discards its unacknowledged ones.
func (l *link) settle() bool {
	if l.probe {
		return true
	}
	if !l.settled && !l.waiting() {
		l.send(make([]byte, prefixSize), nil)
		l.settled = true
	}
	if l.state == dialing {
		return l.settled // the farewell is all there is, and may be lost
	}
	return l.cause != nil || l.settled && !l.waiting() && l.socket.acknowledged()
}

// Gone makes the link a provider.ExitDetector. A connection is given up only when all that it brought has been read.
func (l *link) Gone() bool { return l.state == gone }
