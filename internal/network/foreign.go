package network

import (
	"mpigo/internal/mpierr"
	"mpigo/provider/tcp"
)

// A foreignPeer is a process of another job. Foreign peers have the peer numbers after the job's own,
// and are reached through the stream provider, which is opened when the first is met.
type foreignPeer struct {
	card      tcp.Card // just the ID, if it has called before any group told of it
	hostInJob int
	host      int // as Host has it; negative, unlike the job's own
	comms     int // the communicators that it shares with this process
}

// A foreignHost is a host as one job sees it. Jobs share no memory, so two on one machine are on two hosts.
type foreignHost struct {
	job  uint64
	host int
}

const unknownHost = -1

// IsForeign reports whether a peer belongs to another job.
func (n *Network) IsForeign(peer int) bool { return peer >= n.Place.Size }

// HasForeignPeers reports whether the process has ever met one.
func (n *Network) HasForeignPeers() bool { return len(n.foreignPeers) > 0 }

func (n *Network) foreignPeer(peer int) *foreignPeer {
	if !n.IsForeign(peer) {
		return nil
	}
	return n.foreignPeers[peer-n.Place.Size]
}

// ID returns the name that a peer has in every process that has met it.
func (n *Network) ID(peer int) tcp.ID {
	if s := n.foreignPeer(peer); s != nil {
		return s.card.ID
	}
	if n.joining {
		return tcp.ID{Rank: uint32(peer)}
	}
	return tcp.ID{Job: n.identity.job, Rank: uint32(peer)}
}

// HostInJob returns the number that a peer's own job has for its host.
func (n *Network) HostInJob(peer int) int {
	if s := n.foreignPeer(peer); s != nil {
		return s.hostInJob
	}
	return n.Host(peer)
}

// SetHostInJob is told that number by a group that has arrived.
func (n *Network) SetHostInJob(peer, hostInJob int) {
	s := n.foreignPeer(peer)
	if s == nil {
		return
	}
	where := foreignHost{s.card.ID.Job, hostInJob}
	if n.foreignHosts[where] == 0 {
		n.foreignHosts[where] = unknownHost - 1 - len(n.foreignHosts)
	}
	s.hostInJob, s.host = hostInJob, n.foreignHosts[where]
}

// Number returns the peer number of a process, which a foreign peer is given when first met.
func (n *Network) Number(id tcp.ID) (peer int, ok bool) {
	if id.Job == n.identity.job {
		return int(id.Rank), int(id.Rank) < n.Place.Size
	}
	peer, ok = n.numbers[id]
	if !ok {
		peer = n.Engine.AddPeer()
		n.numbers[id] = peer
		n.foreignPeers = append(n.foreignPeers, &foreignPeer{card: tcp.Card{ID: id, HostName: "unknown"}, host: unknownHost})
		if n.dead[id] {
			n.noteDeath(id)
		}
	}
	return peer, true
}

// ListenForOtherJobs lets foreign peers call from now on.
func (n *Network) ListenForOtherJobs() error {
	if n.Simulated() {
		return nil // a simulated job is alone in its world
	}
	err := inOrder(n.AwaitOwnJoin, n.openStream)
	if err == nil {
		err = n.stream.ListenLocally()
	}
	if err != nil {
		return mpierr.Other.New("%w", err)
	}
	n.listStream()
	n.addProvidersToEngine()
	return nil
}

// MeetByCard returns the peer number of the process that a card describes.
func (n *Network) MeetByCard(card tcp.Card) (peer int, err error) {
	if card.ID.Job != n.identity.job {
		if err := n.ListenForOtherJobs(); err != nil {
			return 0, err
		}
		if n.stream == nil {
			return 0, mpierr.Other.New("a simulated job cannot reach another")
		}
	}
	peer, ok := n.Number(card.ID)
	if !ok {
		return 0, mpierr.Other.New("this job has no rank %d", card.ID.Rank)
	}
	s := n.foreignPeer(peer)
	if s == nil {
		return peer, nil
	}
	s.card = card
	// With no network port, this process cannot be called from another host, so it calls first.
	if !card.Here() && len(n.stream.Card().Addresses) == 0 {
		_, err = n.stream.Dial(peer)
	}
	return peer, err
}

// MeetAtPort returns the peer number of a port's process. A user may have mistyped the name, so a card with
// a wrong secret never replaces that of a process which is known.
func (n *Network) MeetAtPort(card tcp.Card) (peer int, err error) {
	if err := n.AwaitOwnJoin(); err != nil {
		return 0, err
	}
	peer, known := n.numbers[card.ID]
	switch {
	case card.ID.Job == n.identity.job && card.Secret != n.identity.secret:
		return 0, errWrongSecret
	case !known:
	case n.Gone(peer) != nil && n.foreignPeer(peer).comms == 0:
		delete(n.numbers, card.ID)
	case n.foreignPeer(peer).card.Secret == card.Secret:
		return peer, nil
	case n.foreignPeer(peer).card.Secret != tcp.Secret{}:
		return 0, errWrongSecret
	}
	return n.MeetByCard(card)
}

var errWrongSecret = mpierr.Port.New("its secret is wrong")

// Gone returns why a foreign peer, or a rank that has died, can no longer be reached; or nil.
func (n *Network) Gone(peer int) error {
	if err := n.Engine.Lost(peer); err != nil || !n.IsForeign(peer) {
		return err
	}
	return n.stream.Gone(peer)
}

// CountComm counts a communicator in (1) or out (-1) of what binds the foreign peers among its members to this process.
func (n *Network) CountComm(members []int32, change int) {
	if !n.HasForeignPeers() {
		return
	}
	for _, peer := range members {
		if s := n.foreignPeer(int(peer)); s != nil {
			s.comms += change
		}
	}
}

// Disconnect waits until those members that are foreign peers with no communicator left would not miss this process.
func (n *Network) Disconnect(members []int32) {
	for _, peer := range members {
		if s := n.foreignPeer(int(peer)); s != nil && s.comms == 0 {
			n.AwaitPeer("disconnect from", int(peer), 0, func() bool { return n.stream.SettleWith(int(peer)) })
		}
	}
}

// OpenToOthers reports whether the process shares a communicator with a live foreign peer, or is in AwaitPeer.
func (n *Network) OpenToOthers() bool {
	for i, s := range n.foreignPeers {
		if s.comms > 0 && n.Gone(n.Place.Size+i) == nil {
			return true
		}
	}
	return n.meetings > 0
}
