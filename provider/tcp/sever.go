package tcp

import (
	"errors"
	"slices"
)

var errSevered = errors.New("it has died")

// Sever closes the connection to a peer. Its link stays, and refuses a later call.
func (p *Provider) Sever(peer int) {
	l := p.links[peer]
	if l == nil {
		l = p.newLink(peer)
	}
	if l.state == open {
		l.disconnect()
	}
	l.drop(errSevered)
	if probe := p.probes[peer]; probe != nil {
		probe.drop(errSevered)
	}
	p.losses = slices.DeleteFunc(p.losses, func(pending loss) bool { return pending.link.peer == peer })
}
