package engine

// AwaitOffers waits until every send to a peer from this number on has been matched. It is for a
// process that may exit next, and has no barrier to tell it so of the sends whose requests were freed.
func (e *Engine) AwaitOffers(firstPeer int) {
	e.awaitTransfers(func(r *Request) bool { return r.state == offered && r.Peer.ID >= firstPeer }, func() (needs []Need) {
		for _, p := range e.peers[min(firstPeer, len(e.peers)):] {
			if p != nil && p.withheld.keys > 0 {
				needs = append(needs, Need{Verb: "flush to", Peer: p})
			}
		}
		return needs
	})
}
