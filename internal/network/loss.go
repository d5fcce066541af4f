package network

import (
	"fmt"

	"mpigo/internal/boot"
	"mpigo/provider"
)

// lost decides what the loss of a peer means. A simulated job goes on without it. One that survives deaths asks its launcher.
// Any other ends, unless the peer was free to go: the launcher then judges whether anybody needs it.
func (n *Network) lost(peer int, cause error) (endsRequests bool) {
	switch s := n.foreignPeer(peer); {
	case n.Simulated():
		return true
	case n.feed != nil:
		n.reportUnreachable(peer, cause)
	case s == nil && !n.hasDeparted(peer):
		n.config.Fatal(cause)
	case s != nil && s.comms > 0:
		n.config.Fatal(fmt.Errorf("in a connected job, %w", cause))
	}
	return false
}

func (n *Network) hasDeparted(rank int) bool {
	departures, ok := n.config.Job.(boot.DepartureWatch)
	if rank == provider.AnyPeer {
		return ok && departures.SomeoneDeparted()
	}
	return ok && departures.MayBeGone(rank)
}
