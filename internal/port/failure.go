package port

import "mpigo/internal/mpierr"

var errOtherGroup = mpierr.ProcFailed.New("a process of the group at the port's other end has died")

// FailAccept takes the place of an Accept whose group has lost a member. It fails the call that would have been
// accepted: the first that waits, or else one that comes before the next Accept.
func (p *Ports) FailAccept(name string) {
	port, err := p.ownPort(name)
	if err != nil {
		return
	}
	for len(port.queue) > 0 {
		c := port.queue[0]
		port.queue = port.queue[1:]
		delete(p.taken, c.Context)
		if c.heard != withdrawal {
			p.send(c, failure, nil)
			return
		}
	}
	port.failed = true
}

// FailConnect takes the place of a Connect whose group has lost a member. It fails the Accept that would have taken it.
func (p *Ports) FailConnect(name string) {
	card, token, err := Parse(name)
	if err != nil {
		return
	}
	if peer, err := p.network.MeetAtPort(card); err == nil {
		p.send(&Call{Peer: peer, Context: p.network.IssueContext()}, failedRequest, token)
	}
}
