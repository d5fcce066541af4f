package mpi

import (
	"crypto/subtle"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mpigo/provider/tcp"
	"mpigo/runtime/engine"
	"mpigo/runtime/mpierr"
)

// dynamic is a process's state for connecting to others.
type dynamic struct {
	ports    []*port
	taken    map[uint64]*call // the calls that have knocked here, by their contexts
	made     map[uint64]*call // and those that this process is making
	meetings int              // calls in progress that wait for a process outside their communicator
	parent   *Comm
	names    map[string]*publication
}

// A port is a queue of calls. Its name is its process's card and a token of its own.
type port struct {
	token  [tokenSize]byte
	queue  []*call
	closed bool
}

const (
	tokenSize  = 16
	portPrefix = "mpigo:"
	// portHostName is as much of the host's name as leaves a port's under the 256 bytes of the tightest ABI.
	portHostName = 24
	// portPublicLength is the length of the ID that precedes the secret in a name, so it is safe even with the prefix lost.
	portPublicLength = 16
)

// A call is one attempt to connect, as either end sees it. It goes
//
//	client  knock, with the port's token
//	server  refusal; or, once it accepts, invitation
//	client  confirmation; or, at any time before that, withdrawal
//
// and after a confirmation the two roots exchange their groups in the call's context.
type call struct {
	peer    int
	context uint64
	heard   portWord // the last from the other end
}

// A portWord is the first byte of an active message on the port channel; the call's context follows.
type portWord byte

const (
	knock portWord = iota + 1
	refusal
	invitation
	confirmation
	withdrawal
)

func (p *Process) say(c *call, w portWord, token []byte) {
	p.engine.Post(p.engine.Peer(c.peer), engine.PortChannel, binary.LittleEndian.AppendUint64([]byte{byte(w)}, c.context), token)
}

func (p *Process) onPortMessage(from *engine.Peer, message []byte) {
	if len(message) < 9 {
		return
	}
	c := &call{from.ID, binary.LittleEndian.Uint64(message[1:]), portWord(message[0])}
	calls := p.dynamic.taken
	switch c.heard {
	case knock:
		if port := p.portWith(message[9:]); port == nil {
			p.say(c, refusal, nil)
		} else {
			port.queue, calls[c.context] = append(port.queue, c), c
		}
		return
	case refusal, invitation:
		calls = p.dynamic.made
	}
	if known := calls[c.context]; known != nil && known.peer == c.peer {
		known.heard = c.heard
	}
}

// servePorts readies a process that has just made its engine.
func (p *Process) servePorts() {
	p.dynamic.taken, p.dynamic.made = map[uint64]*call{}, map[uint64]*call{}
	p.engine.Handle(engine.PortChannel, p.onPortMessage)
}

func (p *Process) portWith(token []byte) *port {
	for _, port := range p.dynamic.ports {
		if subtle.ConstantTimeCompare(port.token[:], token) == 1 {
			return port
		}
	}
	return nil
}

// OpenPort returns the name of a new port, at which Accept can take other jobs' calls. The name
// holds the job's secret. Jobs on other hosts can use it only if this job has a network port.
func (p *Process) OpenPort() (string, error) {
	if err := p.network.welcome(); err != nil {
		return "", err
	}
	card, err := p.network.Card(p.place.Rank)
	if err != nil {
		return "", mpierr.Other.New("%w", err)
	}
	port := &port{token: [tokenSize]byte(randomBytes(tokenSize))}
	p.dynamic.ports = append(p.dynamic.ports, port)
	return portName(card, port.token[:]), nil
}

func portName(card tcp.Card, token []byte) string {
	card.HostName = card.HostName[:min(len(card.HostName), portHostName)]
	return portPrefix + base64.RawURLEncoding.EncodeToString(append(card.Append(nil), token...))
}

// parsePort ignores the white space that a name picks up in a file.
func parsePort(name string) (card tcp.Card, token []byte, err error) {
	text, ours := strings.CutPrefix(strings.TrimSpace(name), portPrefix)
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		card, token, err = tcp.CutCard(encoded)
	}
	if !ours || err != nil || len(token) != tokenSize {
		return card, nil, mpierr.Port.New("%s is not a whole port name from mpigo's MPI_Open_port", withoutSecret(name))
	}
	card.Listening = true
	return card, token, nil
}

// describePort is how messages refer to a port: its name would put the job's secret into logs.
func describePort(card tcp.Card) string {
	return fmt.Sprintf("the port of rank %d on host %s", card.ID.Rank, card.HostName)
}

// withoutSecret quotes what was given as a port's name, which may be most of a real one.
func withoutSecret(name string) string {
	if len(name) <= portPublicLength {
		return strconv.Quote(name)
	}
	return fmt.Sprintf("%q... (%d bytes)", name[:portPublicLength], len(name))
}

func (p *Process) ownPort(name string) (*port, error) {
	card, token, err := parsePort(name)
	if err != nil {
		return nil, err
	}
	port := p.portWith(token)
	if port == nil {
		return nil, mpierr.Port.New("%s is closed, or was opened by another process", describePort(card))
	}
	return port, nil
}

// ClosePort closes a port of this process, and refuses the calls that wait there.
func (p *Process) ClosePort(name string) error {
	closing, err := p.ownPort(name)
	if err != nil {
		return err
	}
	for _, c := range closing.queue {
		delete(p.dynamic.taken, c.context)
		p.say(c, refusal, nil)
	}
	closing.queue, closing.closed = nil, true
	p.dynamic.ports = slices.DeleteFunc(p.dynamic.ports, func(other *port) bool { return other == closing })
	p.engine.Stir()
	return nil
}
