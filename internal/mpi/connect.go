package mpi

import (
	"cmp"

	"mpigo/internal/mpierr"
	"mpigo/internal/port"
	"mpigo/runtime/info"
)

// OpenPort returns the name of a new port, at which Accept can take other jobs' calls. The name
// holds the job's secret. Jobs on other hosts can use it only if this job has a network port.
func (p *Process) OpenPort() (string, error) { return p.ports.Open() }

// ClosePort closes a port of this process, and refuses the calls that wait there.
func (p *Process) ClosePort(name string) error { return p.ports.Close(name) }

// Publish lets others find a port by the name of a service, until Unpublish or this process's end.
func (p *Process) Publish(service, port string) error { return p.names.Publish(service, port) }

// Unpublish withdraws a name that this process has published.
func (p *Process) Unpublish(service string) error { return p.names.Unpublish(service) }

// Lookup returns the port that is published for a service.
func (p *Process) Lookup(service string) (port string, err error) { return p.names.Lookup(service) }

// Accept waits for a group to Connect to a port of root's, and returns an intercommunicator to it.
// It is collective. portName and hints count only in root; the hint timeout limits the wait, in seconds.
func (c *Comm) Accept(portName string, hints *info.Info, root int) (*Comm, error) {
	ports := c.process.ports
	return c.meetOthers(root, func() { ports.FailAccept(portName) }, func() (*port.Call, error) { return ports.Accept(portName, hints, c.Failure) })
}

// Connect returns an intercommunicator to the group that Accepts at a port.
// It is collective. portName and hints count only in root; the hint timeout limits the wait, in seconds.
func (c *Comm) Connect(portName string, hints *info.Info, root int) (*Comm, error) {
	return c.meetOthers(root, func() { c.process.ports.FailConnect(portName) }, func() (*port.Call, error) {
		limit, err := port.TimeLimit(hints, c.process.settings.Int(port.Timeout))
		if err != nil {
			return nil, err
		}
		return c.process.ports.Connect(portName, limit)
	})
}

// Join returns an intercommunicator to the process at the other end of a connected stream socket,
// which makes the same call. The socket only carries the name of a port, and is left quiet.
func (p *Process) Join(fd int) (*Comm, error) {
	ours, theirs, err := p.ports.ExchangeNames(fd)
	if err != nil {
		return nil, err
	}
	defer p.ClosePort(ours)
	self := p.selfGroup()
	alone := p.newChannel(self, self, p.network.IssueContext())
	if p.self != nil {
		alone.Handled = p.self.Handled
	}
	if ours < theirs {
		return alone.Accept(ours, nil, 0)
	}
	return alone.Connect(theirs, nil, 0)
}

// meetOthers makes an intercommunicator to the group whose root is at the other end of the call that root finds.
// If this group is not whole, root calls fail, if there is one, instead, so that the other does not wait for it.
func (c *Comm) meetOthers(root int, fail func(), find func() (*port.Call, error)) (*Comm, error) {
	if err := cmp.Or(c.needIntra(), checkMeetingRoot(root, c)); err != nil {
		return nil, err
	}
	p := c.process
	var way *Comm
	channel := p.newChannel(c.local, c.local, c.nextContext())
	defer c.Tie(channel)()
	inter, err := channel.joinGroups(root, nil, func(absence error) (*Comm, int, error) {
		var found *port.Call
		err := absence
		if err == nil {
			found, err = find()
		}
		if err != nil {
			if fail != nil && (err == absence || err == c.Failure()) {
				fail()
			}
			return nil, 0, err
		}
		way = p.newChannel(p.selfGroup(), p.newGroup([]int32{int32(found.Peer)}), found.Context)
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

// bond counts a communicator in (1) or out (-1) of what binds processes of other jobs to this one.
func (c *Comm) bond(change int) {
	c.process.network.CountComm(c.local.peers, change)
	if c.IsInter() {
		c.process.network.CountComm(c.remote.peers, change)
	}
}

// part waits until the processes with which c was the last bond would not miss this one.
func (c *Comm) part() {
	c.process.network.Disconnect(c.local.peers)
	if c.IsInter() {
		c.process.network.Disconnect(c.remote.peers)
	}
}

// OpenToOthers reports whether something outside the job could end a wait of this process: it has
// a port open, shares a communicator with a live process of another job, or is in the middle
// of connecting to one.
func (p *Process) OpenToOthers() bool { return p.ports.AnyOpen() || p.network.OpenToOthers() }
