package tcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

const (
	// stagger is the head start that each of a peer's addresses has on the next.
	stagger = 250 * time.Millisecond
	// retryPause separates tries at a Unix socket that is not yet there, or is swamped.
	retryPause = 2 * time.Millisecond
	// mostRedials is how often a call that is cut off unanswered is made again, each time after twice the pause.
	mostRedials = 10
)

// A dialer looks for the address that really reaches a peer: the one whose answer proves the
// secret. Attempts overlap, since one that stays silent may be a dead end or just a busy peer.
type dialer struct {
	link     *link
	card     Card
	targets  []target // not yet tried
	attempts []*attempt
	failures []string
	nextTry  time.Time
	deadline time.Time // for a Unix socket to open, or for a peer with no address to call
	redials  int
	refusals int  // the failures in which the host answered, and nobody listened
	crossed  bool // the peer has said that its own call is the one to keep
}

// An attempt is one call.
type attempt struct {
	dialer     *dialer
	target     target
	socket     *socket
	hello      []byte // nil until it is sent
	sent       int    // of the link's unsent bytes
	answer     []byte
	heard      time.Time // when it began, or its host last answered a call at its beacon
	beaconCall *beaconCall
}

func (l *link) startDialing(card Card) {
	p, now := l.provider, time.Now()
	l.dialer = &dialer{link: l, card: card, targets: p.targets(card), deadline: now.Add(p.timeout)}
	p.dialing = append(p.dialing, l)
	l.dialer.advance(now)
}

func (l *link) stopDialing() {
	if l.dialer == nil {
		return
	}
	p := l.provider
	for len(l.dialer.attempts) > 0 {
		l.dialer.attempts[0].close()
	}
	l.dialer, p.dialing = nil, slices.DeleteFunc(p.dialing, func(other *link) bool { return other == l })
}

// greeted reports whether a hello is on its way.
func (d *dialer) greeted() bool {
	return slices.ContainsFunc(d.attempts, func(a *attempt) bool { return a.hello != nil })
}

// advance starts the attempts that are due, and gives up when no hope is left.
func (d *dialer) advance(now time.Time) {
	for len(d.targets) > 0 && !d.crossed && !now.Before(d.nextTry) {
		next := d.targets[0]
		d.targets, d.nextTry = d.targets[1:], now.Add(stagger)
		d.call(next, now, d.patience())
	}
	exhausted := len(d.targets) == 0 && len(d.failures) > 0
	if !d.crossed && len(d.attempts) == 0 && (exhausted || now.After(d.deadline)) {
		d.giveUp()
	}
}

// patience returns how long a call waits to be connected. A callee drops a caller that stays silent,
// so a program that seldom polls would never get through unless it sent its hello in the same poll.
func (d *dialer) patience() time.Duration {
	if d.redials == 0 {
		return 0
	}
	return min(time.Second, d.link.provider.timeout/2)
}

// call returns its attempt, or nil if that has failed at once.
func (d *dialer) call(t target, now time.Time, patience time.Duration) *attempt {
	p := d.link.provider
	p.log.Printf(provider.Debug, "calling peer %d at %v", d.link.peer, t)
	a := &attempt{dialer: d, target: t, heard: now}
	s, err := p.connect(t, a)
	switch {
	case err == nil:
		a.socket = s
		d.attempts = append(d.attempts, a)
		s.awaitConnection(patience)
		a.greet()
	case t.name != "" && err == unix.EAGAIN:
		d.targets, d.nextTry, d.deadline = append(d.targets, t), now.Add(retryPause), now.Add(p.timeout)
	case t.name != "" && err == unix.ECONNREFUSED && !d.card.Listening:
		d.targets, d.nextTry = append(d.targets, t), now.Add(retryPause)
	default:
		d.note(t, err)
	}
	if !slices.Contains(d.attempts, a) {
		return nil
	}
	return a
}

func (d *dialer) note(t target, err error) {
	d.link.provider.log.Printf(provider.Debug, "peer %d is not at %v: %v", d.link.peer, t, err)
	why := explain(err)
	if err == unix.ETIMEDOUT {
		why = fmt.Errorf("no answer in %v", d.link.provider.timeout)
	}
	d.failures = append(d.failures, fmt.Sprintf("%v: %v", t, why))
	d.nextTry = time.Time{}
	if err == unix.ECONNREFUSED {
		d.refusals++
	}
}

func (d *dialer) giveUp() {
	l, p := d.link, d.link.provider
	switch {
	case d.refusals > 0 && (p.settling || l.watchOnly):
		l.drop(errFinished)
	case d.card.Here() && d.refusals+len(d.targets) > 0:
		l.lose(errors.New("it is no longer running"))
	case len(d.failures) == 0:
		l.lose(fmt.Errorf("it listens at no address that this host could use, and has not called in %v", p.timeout))
	default:
		l.lose(fmt.Errorf("no address reaches it (%s); check firewalls and MPIGO_INTERFACES", strings.Join(d.failures, "; ")))
	}
}

// sendEarly sends what has been committed after each hello, without waiting for the answer.
func (d *dialer) sendEarly() {
	for _, a := range d.attempts {
		if a.hello != nil {
			a.sendEarly()
		}
	}
}

func (a *attempt) sendEarly() (moved bool) {
	l, n := a.dialer.link, 0
	var err error
	if a.sent < len(l.unsent) {
		n, err = send(a.socket.fd, l.unsent[a.sent:], nil) // reading meets the same error
	}
	events := uint32(unix.EPOLLIN)
	a.sent += n
	if a.sent < len(l.unsent) && err == nil {
		events |= unix.EPOLLOUT
	}
	l.provider.watch(a.socket, events)
	return n > 0
}

// greet sends the hello once the kernel has connected. A new socket takes all of it or none.
func (a *attempt) greet() (moved bool) {
	p := a.dialer.link.provider
	opening := version
	if a.dialer.link.probe {
		opening = probeVersion
	}
	hello := newHello(opening, p.card.ID, a.dialer.card)
	n, err := send(a.socket.fd, hello, nil)
	switch {
	case err != nil:
		a.fail(err)
	case n == 0:
		p.watch(a.socket, unix.EPOLLOUT)
		return false
	default:
		a.hello = hello
		a.sendEarly()
	}
	return true
}

func (a *attempt) serve(provider.Sink) (busy bool) {
	if a.hello == nil {
		return a.greet()
	}
	d, l := a.dialer, a.dialer.link
	whole, err := a.socket.gather(&a.answer, answerSize)
	if err != nil {
		a.fail(err)
		return true
	}
	if !whole {
		return a.sendEarly()
	}
	switch v, ok := checkAnswer(a.answer, a.hello, d.card.Secret); {
	case !ok:
		a.fail(errors.New("something else answered"))
	case l.probe:
		l.drop(nil)
	case v == welcome:
		l.provider.log.Printf(provider.Trace, "connected to peer %d at %v", l.peer, a.target)
		a.leave()
		l.adopt(a.socket, a.sent)
	default:
		d.crossed = true
		a.close()
	}
	return true
}

func (a *attempt) leave() {
	a.stopBeaconCall()
	a.dialer.attempts = slices.DeleteFunc(a.dialer.attempts, func(other *attempt) bool { return other == a })
}

func (a *attempt) close() {
	a.leave()
	a.dialer.link.provider.release(a.socket)
}

func (a *attempt) fail(err error) {
	d, now := a.dialer, time.Now()
	hostMayBeThere := a.beaconCall == nil || a.beaconCall.answered()
	a.close()
	switch cut := err == errClosed || err == unix.ECONNRESET || err == unix.EPIPE; {
	case err == unix.ETIMEDOUT && hostMayBeThere: // the kernel has given up, perhaps on a full queue
		if next := d.call(a.target, now, 0); next != nil {
			next.startBeaconCall(now)
		}
	case cut && d.redials < mostRedials: // a callee cannot know that a caller that is slow to speak is one of ours
		d.nextTry = now
		if len(d.targets) == 0 {
			d.nextTry = now.Add(retryPause << d.redials)
		}
		d.redials++
		d.targets, d.deadline, d.card.Listening = append(d.targets, a.target), d.nextTry.Add(d.link.provider.timeout), true
	default:
		d.note(a.target, err)
	}
}
