package port

import (
	"math"
	"strconv"
	"strings"
	"time"

	"mpigo/internal/mpierr"
	"mpigo/internal/network"
	"mpigo/internal/tool"
	"mpigo/provider/tcp"
	"mpigo/runtime/info"
)

// Timeout limits a call.
var Timeout = tool.Declare(tool.Setting{
	Name: "CONNECT_TIMEOUT", Default: "180", Max: math.MaxInt32, Aliases: []string{"MPIR_CVAR_CH4_COMM_CONNECT_TIMEOUT"},
	Verbosity: tool.UserDetail, Scope: tool.Local,
	Help: "Seconds for which MPI_Comm_connect waits to be accepted, and MPI_Comm_spawn for its processes to call MPI_Init; " +
		"0 means for ever. The info key timeout sets it for one call.",
})

// TimeLimit returns how long a call with these hints waits for the other side; 0 means for ever.
func TimeLimit(hints *info.Info, fallback int) (time.Duration, error) {
	if text, ok := hints.Get("timeout"); ok {
		seconds, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
		if err != nil {
			return 0, mpierr.InfoValue.New("timeout=%s: not a whole number of seconds", text)
		}
		fallback = int(seconds)
	}
	return time.Duration(fallback) * time.Second, nil
}

// Accept returns the next call at a port of this process. The hint timeout limits the wait, in seconds. For meanwhile, see NextCall.
func (p *Ports) Accept(name string, hints *info.Info, meanwhile func() error) (*Call, error) {
	limit, err := TimeLimit(hints, 0)
	if err != nil {
		return nil, err
	}
	taken, err := p.NextCall(name, limit, meanwhile)
	if taken == nil && err == nil {
		err = mpierr.Port.New("nobody connected to the port within %v", limit)
	}
	return taken, err
}

// Connect calls at the port with this name.
func (p *Ports) Connect(name string, limit time.Duration) (*Call, error) {
	card, token, err := Parse(name)
	if err != nil {
		return nil, err
	}
	if !card.Here() && len(card.Addresses) == 0 {
		return nil, mpierr.Port.New("%s belongs to a job that has no network port; start that job with %s=1",
			describePort(card), network.RemoteJobsVariable())
	}
	return p.Dial(card, token, limit)
}

// NextCall returns the first call at a port that is still wanted, or nil when the time is up.
// meanwhile, if there is one, is called again and again during the wait, which its error ends.
func (p *Ports) NextCall(name string, limit time.Duration, meanwhile func() error) (*Call, error) {
	port, err := p.ownPort(name)
	for err == nil {
		port.failed = false
		inTime := p.network.AwaitPeer("accept a connection", -1, limit, func() bool {
			if meanwhile != nil && err == nil {
				err = meanwhile()
			}
			return len(port.queue) > 0 || port.closed || err != nil
		})
		if !inTime || err != nil {
			return nil, err
		}
		if port.closed {
			return nil, mpierr.Port.New("the port was closed during the wait")
		}
		c := port.queue[0]
		port.queue = port.queue[1:]
		if c.heard == request {
			p.send(c, invitation, nil)
			p.network.AwaitPeer("accept", c.Peer, 0, func() bool { return c.heard != request || p.network.Gone(c.Peer) != nil })
		}
		delete(p.taken, c.Context)
		switch c.heard {
		case confirmation:
			return c, nil
		case failedRequest:
			return nil, errOtherGroup
		}
	}
	return nil, err
}

// Dial calls at a port and waits to be invited in.
func (p *Ports) Dial(card tcp.Card, token []byte, limit time.Duration) (*Call, error) {
	peer, err := p.network.MeetAtPort(card)
	if err != nil {
		return nil, mpierr.Port.New("cannot connect to %s: %w", describePort(card), err)
	}
	c := &Call{Peer: peer, Context: p.network.IssueContext()}
	p.made[c.Context] = c
	defer delete(p.made, c.Context)
	p.send(c, request, token)
	inTime := p.network.AwaitPeer("connect to", peer, limit, func() bool { return c.heard != 0 || p.network.Gone(peer) != nil })
	switch {
	case c.heard == invitation:
		p.send(c, confirmation, nil)
		return c, nil
	case c.heard == failure:
		return nil, errOtherGroup
	case c.heard == refusal:
		return nil, mpierr.Port.New("%s is closed", describePort(card))
	case p.engine.Lost(peer) != nil:
		return nil, p.engine.Lost(peer)
	case inTime:
		return nil, mpierr.Port.New("%s is dead: %w", describePort(card), p.network.Gone(peer))
	}
	p.send(c, withdrawal, nil)
	return nil, mpierr.Port.New("rank %d on host %s did not accept at its port within %v; %s or the info key timeout allows longer",
		card.ID.Rank, card.HostName, limit, Timeout.Variable())
}
