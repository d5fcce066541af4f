package network

import (
	"mpigo/internal/mpierr"
	"mpigo/provider/tcp"
)

// A stranger is a process of another job. Strangers have the peer numbers after the job's own,
// and are reached through the stream provider, which is opened when the first is met.
type stranger struct {
	card      tcp.Card // just the ID, if it has called before any group told of it
	hostInJob int
	host      int // as Host has it; negative, unlike the job's own
	bonds     int // the communicators that it shares with this process
}

// A foreignHost is a host as one job sees it. Jobs share no memory, so two on one machine are on two hosts.
type foreignHost struct {
	job  uint64
	host int
}

const unknownHost = -1

// IsStranger reports whether a peer belongs to another job.
func (n *Network) IsStranger(peer int) bool { return peer >= n.Place.Size }

// HasStrangers reports whether the process has ever met one.
func (n *Network) HasStrangers() bool { return len(n.strangers) > 0 }

func (n *Network) stranger(peer int) *stranger {
	if !n.IsStranger(peer) {
		return nil
	}
	return n.strangers[peer-n.Place.Size]
}

// ID returns the name that a peer has in every process that has met it.
func (n *Network) ID(peer int) tcp.ID {
	if s := n.stranger(peer); s != nil {
		return s.card.ID
	}
	if n.joining {
		return tcp.ID{Rank: uint32(peer)}
	}
	return tcp.ID{Job: n.identity.job, Rank: uint32(peer)}
}

// HostInJob returns the number that a peer's own job has for its host.
func (n *Network) HostInJob(peer int) int {
	if s := n.stranger(peer); s != nil {
		return s.hostInJob
	}
	return n.Host(peer)
}

// SetHostInJob is told that number by a group that has arrived.
func (n *Network) SetHostInJob(peer, hostInJob int) {
	s := n.stranger(peer)
	if s == nil {
		return
	}
	where := foreignHost{s.card.ID.Job, hostInJob}
	if n.foreignHosts[where] == 0 {
		n.foreignHosts[where] = unknownHost - 1 - len(n.foreignHosts)
	}
	s.hostInJob, s.host = hostInJob, n.foreignHosts[where]
}

// Number returns the peer number of a process, which a stranger is given when first met.
func (n *Network) Number(id tcp.ID) (peer int, ok bool) {
	if id.Job == n.identity.job {
		return int(id.Rank), int(id.Rank) < n.Place.Size
	}
	peer, ok = n.numbers[id]
	if !ok {
		peer = n.Engine.AddPeer()
		n.numbers[id] = peer
		n.strangers = append(n.strangers, &stranger{card: tcp.Card{ID: id, HostName: "unknown"}, host: unknownHost})
		if n.dead[id] {
			n.noteDeath(id)
		}
	}
	return peer, true
}

// Welcome lets strangers call from now on.
func (n *Network) Welcome() error {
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
	n.equipEngine()
	return nil
}

// MeetByCard returns the peer number of the process that a card describes.
func (n *Network) MeetByCard(card tcp.Card) (peer int, err error) {
	if card.ID.Job != n.identity.job {
		if err := n.Welcome(); err != nil {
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
	s := n.stranger(peer)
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

// MeetAtPort is MeetByCard for a card that a user may have mistyped, which must not spoil the way to the real process.
func (n *Network) MeetAtPort(card tcp.Card) (peer int, err error) {
	if err := n.AwaitOwnJoin(); err != nil {
		return 0, err
	}
	peer, known := n.numbers[card.ID]
	switch {
	case card.ID.Job == n.identity.job && card.Secret != n.identity.secret:
		return 0, errWrongSecret
	case !known:
	case n.Gone(peer) != nil && n.stranger(peer).bonds == 0:
		delete(n.numbers, card.ID)
	case n.stranger(peer).card.Secret == card.Secret:
		return peer, nil
	case n.stranger(peer).card.Secret != tcp.Secret{}:
		return 0, errWrongSecret
	}
	return n.MeetByCard(card)
}

var errWrongSecret = mpierr.Port.New("its secret is wrong")

// Gone returns why a stranger, or a rank that has died, can no longer be reached; or nil.
func (n *Network) Gone(peer int) error {
	if err := n.Engine.Lost(peer); err != nil || !n.IsStranger(peer) {
		return err
	}
	return n.stream.Gone(peer)
}

// Bond counts a communicator in (1) or out (-1) of what binds the strangers among its members to this process.
func (n *Network) Bond(members []int32, change int) {
	if !n.HasStrangers() {
		return
	}
	for _, peer := range members {
		if s := n.stranger(int(peer)); s != nil {
			s.bonds += change
		}
	}
}

// Part waits until those members that are strangers with no bond left would not miss this process.
func (n *Network) Part(members []int32) {
	for _, peer := range members {
		if s := n.stranger(int(peer)); s != nil && s.bonds == 0 {
			n.AwaitPeer("disconnect from", int(peer), 0, func() bool { return n.stream.SettleWith(int(peer)) })
		}
	}
}

// OpenToOthers reports whether the process shares a communicator with a live stranger, or is in AwaitPeer.
func (n *Network) OpenToOthers() bool {
	for i, s := range n.strangers {
		if s.bonds > 0 && n.Gone(n.Place.Size+i) == nil {
			return true
		}
	}
	return n.meetings > 0
}
