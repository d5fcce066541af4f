// Package port lets processes that share no communicator find each other, as for MPI_Comm_accept and MPI_Comm_connect.
package port

import (
	"crypto/subtle"
	"encoding/binary"
	"slices"

	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
	"mpigo/internal/network"
	"mpigo/internal/tool"
)

// Ports are a process's ports and calls. They are used inside the gate.
type Ports struct {
	network *network.Network
	engine  *engine.Engine
	open    []*port
	taken   map[uint64]*Call // the calls that have come here, by their contexts
	made    map[uint64]*Call // and those that this process is making
}

// New returns the ports of a process, which answer from now on.
func New(n *network.Network) *Ports {
	p := &Ports{network: n, engine: n.Engine, taken: map[uint64]*Call{}, made: map[uint64]*Call{}}
	p.engine.Handle(engine.PortChannel, p.onPortMessage)
	return p
}

// AnyOpen reports whether the process has a port.
func (p *Ports) AnyOpen() bool { return len(p.open) > 0 }

// A port is a queue of calls. Its name is its process's card and a token of its own.
type port struct {
	token  [TokenSize]byte
	queue  []*Call
	closed bool
	failed bool // the latest accept has failed with no call to tell
}

// A Call is one attempt to connect, as either end sees it. It goes
//
//	client  request, with the port's token
//	server  refusal; or, once it accepts, invitation
//	client  confirmation; or, at any time before that, withdrawal
//
// and after a confirmation the two roots exchange their groups in the call's context. A group that has lost
// a member waits for nobody. Its root sends failedRequest in place of request, or failure in place of invitation.
type Call struct {
	Peer    int
	Context uint64
	heard   messageKind // the last from the other end
}

// A messageKind is the first byte of an active message on the port channel; the call's context follows.
type messageKind byte

const (
	request messageKind = iota + 1
	refusal
	invitation
	confirmation
	withdrawal
	failedRequest
	failure
)

func (p *Ports) send(c *Call, w messageKind, token []byte) {
	p.engine.Post(p.engine.Peer(c.Peer), engine.PortChannel, binary.LittleEndian.AppendUint64([]byte{byte(w)}, c.Context), token)
}

func (p *Ports) onPortMessage(from *engine.Peer, message []byte) {
	if len(message) < 9 {
		return
	}
	c := &Call{from.ID, binary.LittleEndian.Uint64(message[1:]), messageKind(message[0])}
	calls := p.taken
	switch c.heard {
	case request, failedRequest:
		switch port := p.portWith(message[9:]); {
		case port == nil:
			p.send(c, refusal, nil)
		case port.failed:
			port.failed = false
			p.send(c, failure, nil)
		default:
			port.queue = append(port.queue, c)
			calls[c.Context] = c
		}
		return
	case refusal, invitation, failure:
		calls = p.made
	}
	if known := calls[c.Context]; known != nil && known.Peer == c.Peer {
		known.heard = c.heard
	}
}

func (p *Ports) portWith(token []byte) *port {
	for _, port := range p.open {
		if subtle.ConstantTimeCompare(port.token[:], token) == 1 {
			return port
		}
	}
	return nil
}

// Open returns the name of a new port, at which Accept can take other jobs' calls. The name
// holds the job's secret. Jobs on other hosts can use it only if this job has a network port.
func (p *Ports) Open() (string, error) {
	if err := p.network.ListenForOtherJobs(); err != nil {
		return "", err
	}
	card, err := p.network.Card(p.network.Place.Rank)
	if err != nil {
		return "", mpierr.Other.New("%w", err)
	}
	port := &port{token: [TokenSize]byte(tool.RandomBytes(TokenSize))}
	p.open = append(p.open, port)
	return Name(card, port.token[:]), nil
}

func (p *Ports) ownPort(name string) (*port, error) {
	card, token, err := Parse(name)
	if err != nil {
		return nil, err
	}
	port := p.portWith(token)
	if port == nil {
		return nil, mpierr.Port.New("%s is closed, or was opened by another process", describePort(card))
	}
	return port, nil
}

// Close closes a port of this process, and refuses the calls that wait there.
func (p *Ports) Close(name string) error {
	closing, err := p.ownPort(name)
	if err != nil {
		return err
	}
	for _, c := range closing.queue {
		delete(p.taken, c.Context)
		p.send(c, refusal, nil)
	}
	closing.queue, closing.closed = nil, true
	p.open = slices.DeleteFunc(p.open, func(other *port) bool { return other == closing })
	p.engine.WakeWaiters()
	return nil
}
