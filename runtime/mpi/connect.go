package mpi

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"mpigo/provider/tcp"
	"mpigo/runtime/engine"
	"mpigo/runtime/info"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/tool"
)

var connectTimeout = tool.Declare(tool.Setting{
	Name: "CONNECT_TIMEOUT", Default: "180", Max: math.MaxInt32, Aliases: []string{"MPIR_CVAR_CH4_COMM_CONNECT_TIMEOUT"},
	Verbosity: tool.UserDetail, Scope: tool.Local,
	Help: "Seconds for which MPI_Comm_connect waits to be accepted, and MPI_Comm_spawn for its processes to call MPI_Init; " +
		"0 means for ever. The info key timeout sets it for one call.",
})

// patience returns how long a call with these hints waits for the other side; 0 means for ever.
func (p *Process) patience(hints *info.Info, fallback int) (time.Duration, error) {
	if text, ok := hints.Get("timeout"); ok {
		seconds, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
		if err != nil {
			return 0, mpierr.InfoValue.New("timeout=%s: not a whole number of seconds", text)
		}
		fallback = int(seconds)
	}
	return time.Duration(fallback) * time.Second, nil
}

// awaitPeer waits until reached returns true or the time is up, and reports which. peer may be -1.
func (p *Process) awaitPeer(verb string, peer int, limit time.Duration, reached func() bool) (inTime bool) {
	need, start := engine.Need{Verb: verb}, time.Now()
	if peer >= 0 {
		need.Peer = p.engine.Peer(peer)
	}
	p.dynamic.meetings++
	defer func() { p.dynamic.meetings-- }()
	p.engine.Await(func() bool {
		inTime = reached()
		return inTime || limit > 0 && time.Since(start) > limit
	}, func() []engine.Need { return []engine.Need{need} })
	return inTime
}

// Accept waits for a group to Connect to a port of root's, and returns an intercommunicator to it.
// It is collective. port and hints count only in root; the hint timeout limits the wait, in seconds.
func (c *Comm) Accept(port string, hints *info.Info, root int) (*Comm, error) {
	p := c.process
	return c.meetOthers(root, func() (*call, error) {
		limit, err := p.patience(hints, 0)
		if err != nil {
			return nil, err
		}
		taken, err := p.takeCall(port, limit, nil)
		if taken == nil && err == nil {
			err = mpierr.Port.New("nobody connected to the port within %v", limit)
		}
		return taken, err
	})
}

// Connect returns an intercommunicator to the group that Accepts at a port.
// It is collective. port and hints count only in root; the hint timeout limits the wait, in seconds.
func (c *Comm) Connect(port string, hints *info.Info, root int) (*Comm, error) {
	p := c.process
	return c.meetOthers(root, func() (*call, error) {
		limit, err := p.patience(hints, p.settings.Int(connectTimeout))
		if err != nil {
			return nil, err
		}
		card, token, err := parsePort(port)
		if err == nil && !card.Here() && len(card.Addresses) == 0 {
			err = mpierr.Port.New("%s belongs to a job that has no network port; start that job with %s=1",
				describePort(card), remoteJobs.Variable())
		}
		if err != nil {
			return nil, err
		}
		return p.makeCall(card, token, limit)
	})
}

// meetOthers makes an intercommunicator to the group whose root is at the other end of the call that root finds.
func (c *Comm) meetOthers(root int, find func() (*call, error)) (*Comm, error) {
	if err := cmp.Or(c.needIntra(), checkMeetingRoot(root, c)); err != nil {
		return nil, err
	}
	p := c.process
	var way *Comm
	inter, err := p.newChannel(c.local, c.local, c.nextContext()).bridge(root, func() (*Comm, int, error) {
		found, err := find()
		if err != nil {
			return nil, 0, err
		}
		way = p.newChannel(p.selfGroup(), p.newGroup([]int32{int32(found.peer)}), found.context)
		way.bond(1) // from here on the other root cannot vanish unnoticed
		return way, 0, nil
	})
	if way != nil {
		way.bond(-1)
	}
	if err == nil {
		inter.Handled = c.Handled
	}
	return inter, err
}

func checkMeetingRoot(root int, c *Comm) error {
	if root < 0 || root >= c.Size() {
		return mpierr.Root.New("root %d is not among the ranks 0 to %d", root, c.Size()-1)
	}
	return nil
}

// takeCall returns the first call at a port that is still wanted, or nil when the time is up.
// meanwhile, if there is one, is called again and again during the wait, which its error ends.
func (p *Process) takeCall(name string, limit time.Duration, meanwhile func() error) (*call, error) {
	port, err := p.ownPort(name)
	for err == nil {
		if !p.awaitPeer("accept a connection", -1, limit, func() bool {
			if meanwhile != nil && err == nil {
				err = meanwhile()
			}
			return len(port.queue) > 0 || port.closed || err != nil
		}) || err != nil {
			return nil, err
		}
		if port.closed {
			return nil, mpierr.Port.New("the port was closed during the wait")
		}
		c := port.queue[0]
		if port.queue = port.queue[1:]; c.heard == knock {
			p.say(c, invitation, nil)
			p.awaitPeer("accept", c.peer, 0, func() bool { return c.heard != knock || p.network.gone(c.peer) != nil })
		}
		if delete(p.dynamic.taken, c.context); c.heard == confirmation {
			return c, nil
		}
	}
	return nil, err
}

// makeCall knocks at a port and waits to be invited in.
func (p *Process) makeCall(card tcp.Card, token []byte, limit time.Duration) (*call, error) {
	peer, err := p.network.meetAtPort(card)
	if err != nil {
		return nil, mpierr.Port.New("cannot connect to %s: %w", describePort(card), err)
	}
	c := &call{peer: peer, context: p.issueContext()}
	p.dynamic.made[c.context] = c
	defer delete(p.dynamic.made, c.context)
	p.say(c, knock, token)
	inTime := p.awaitPeer("connect to", peer, limit, func() bool { return c.heard != 0 || p.network.gone(peer) != nil })
	switch {
	case c.heard == invitation:
		p.say(c, confirmation, nil)
		return c, nil
	case c.heard == refusal:
		return nil, mpierr.Port.New("%s is closed", describePort(card))
	case inTime:
		return nil, mpierr.Port.New("%s is dead: %w", describePort(card), p.network.gone(peer))
	}
	p.say(c, withdrawal, nil)
	return nil, mpierr.Port.New("rank %d on host %s did not accept at its port within %v; %s or the info key timeout allows longer",
		card.ID.Rank, card.HostName, limit, connectTimeout.Variable())
}

// meetAtPort is meet for a card that a user may have mistyped, which must not spoil the way to the real process.
func (n *network) meetAtPort(card tcp.Card) (peer int, err error) {
	peer, known := n.numbers[card.ID]
	switch {
	case card.ID.Job == n.identity.job && card.Secret != n.identity.secret:
		return 0, errWrongSecret
	case !known:
	case n.gone(peer) != nil && n.stranger(peer).bonds == 0:
		delete(n.numbers, card.ID)
	case n.stranger(peer).card.Secret == card.Secret:
		return peer, nil
	case n.stranger(peer).card.Secret != tcp.Secret{}:
		return 0, errWrongSecret
	}
	return n.meet(card)
}

var errWrongSecret = mpierr.Port.New("its secret is wrong")
