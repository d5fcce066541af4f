package tcp

// Probe asks whether a peer is making progress, for a fabric that cannot tell a busy peer from one
// out of its reach. It reports whether the last probe has been answered, which the peer does when it
// polls, and starts the next unless that one is still waiting. An error says that the peer is gone.
//
// A probe is a greeting and no more, so any number of them leave the peer no connection to keep.
func (p *Provider) Probe(peer int) (answered bool, err error) {
	last := p.probes[peer]
	if last != nil && last.state == dialing {
		return false, nil
	}
	if last != nil && last.cause != nil {
		return false, last.cause
	}
	card, err := p.directory.Card(peer)
	if err != nil {
		return false, nil // a launcher that answers no more says nothing of the peer
	}
	p.probes[peer] = &link{provider: p, decoder: decoder{peer: peer}, probe: true}
	p.probes[peer].startDialing(card)
	return last != nil, nil
}
