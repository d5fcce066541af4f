package check

import (
	"mpigo/internal/check/finding"
	"mpigo/internal/check/wire"
	"mpigo/internal/engine"
)

// A topic is what a note is about. It is the first byte of each of the note's frames.
type topic byte

const (
	continued topic = iota // the frame is not the note's last
	callerTopic
	messageTopic
	matchedTopic
	withdrawnTopic
	entryTopic
	passedTopic
	releaseTopic
	accessesTopic
	findingTopic
	bequestTopic
	shownTopic
	pingTopic
	pongTopic
	goodbyeTopic
)

func (c *Checker) dispatch(t topic, from int, r *wire.Reader) {
	switch t {
	case callerTopic:
		c.correspondent(from).callers[r.Int()] = c.callers.at(finding.ReadPlace(r))
	case messageTopic:
		c.onMessage(from, r)
	case matchedTopic:
		c.onMatched(from, r)
	case withdrawnTopic:
		delete(c.messages.announced, messageKey{from, uint64(r.Int())})
	case entryTopic:
		c.onEntry(from, r)
	case passedTopic:
		c.onPassed(from, r)
	case releaseTopic:
		c.onRelease(r)
	case accessesTopic:
		c.onAccesses(from, r)
	case findingTopic:
		c.onFinding(from, r)
	case bequestTopic:
		c.onBequest(r)
	case shownTopic:
		c.reporter.confirm()
	case pingTopic:
		c.note(from, pongTopic).send()
	case pongTopic:
		c.ending.pings--
	case goodbyeTopic:
		c.onGoodbye(from, r)
	}
}

type notes struct {
	peers map[int]*correspondent
}

// A correspondent is a rank that this one has exchanged notes with.
type correspondent struct {
	knows   map[*Caller]bool // those that it has been told of
	callers map[int]*Caller  // by its own numbers
	partial []byte           // of the note that is arriving
}

func (c *Checker) correspondent(peer int) *correspondent {
	p := c.notes.peers[peer]
	if p == nil {
		p = &correspondent{knows: map[*Caller]bool{}, callers: map[int]*Caller{}}
		c.notes.peers[peer] = p
	}
	return p
}

// A note is on its way to being sent. It arrives in order with the other notes and the messages to its peer.
type note struct {
	wire.Writer
	checker *Checker
	to      int
	topic   topic
}

func (c *Checker) note(to int, t topic) *note {
	return &note{wire.Writer{Bytes: make([]byte, 0, 64)}, c, to, t}
}

// caller writes a caller's number. What that stands for goes to each peer once, in a note of its own.
func (n *note) caller(caller *Caller) {
	if p := n.checker.correspondent(n.to); !p.knows[caller] {
		p.knows[caller] = true
		definition := n.checker.note(n.to, callerTopic)
		definition.Ints(caller.number)
		caller.Place.Write(&definition.Writer)
		definition.send()
	}
	n.Ints(caller.number)
}

func (c *Checker) readCaller(from int, r *wire.Reader) *Caller {
	return c.correspondent(from).callers[r.Int()]
}

func (n *note) send() {
	e, rest := n.checker.engine, n.Bytes
	n.checker.correspondent(n.to)
	peer := e.Peer(n.to)
	for room := e.MaxActive(peer) - 1; len(rest) > room; rest = rest[room:] {
		e.Post(peer, engine.CheckChannel, []byte{byte(continued)}, rest[:room])
	}
	e.Post(peer, engine.CheckChannel, []byte{byte(n.topic)}, rest)
}

func (c *Checker) receiveFrame(from *engine.Peer, frame []byte) {
	p, t, body := c.correspondent(from.ID), topic(frame[0]), frame[1:]
	if t == continued {
		p.partial = append(p.partial, body...)
		return
	}
	if p.partial != nil {
		body, p.partial = append(p.partial, body...), nil
	}
	c.dispatch(t, from.ID, &wire.Reader{Bytes: body})
}
