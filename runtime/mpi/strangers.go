package mpi

import (
	"fmt"
	"slices"

	"mpigo/provider/tcp"
	"mpigo/runtime/mpierr"
)

// A stranger is a process of another job. Strangers have the peer numbers after the job's own,
// and are reached through the stream provider, which is opened when the first is met.
type stranger struct {
	card      tcp.Card // just the ID, if it has called before any group told of it
	hostInJob int
	host      int // as Group.Host has it
	bonds     int // the communicators that it shares with this process
}

// A foreignHost is a host as one job sees it. Jobs share no memory, so two on one machine are on two hosts.
type foreignHost struct {
	job  uint64
	host int
}

func (p *Process) isStranger(peer int32) bool { return int(peer) >= p.place.Size }

func (n *network) stranger(peer int) *stranger {
	if peer < n.process.place.Size {
		return nil
	}
	return n.strangers[peer-n.process.place.Size]
}

func (n *network) idOf(peer int) tcp.ID {
	if s := n.stranger(peer); s != nil {
		return s.card.ID
	}
	return tcp.ID{Job: n.identity.job, Rank: uint32(peer)}
}

func (n *network) hostInJob(peer int) int {
	if s := n.stranger(peer); s != nil {
		return s.hostInJob
	}
	return n.process.place.Hosts[peer]
}

func (n *network) hostOf(peer int) int {
	if s := n.stranger(peer); s != nil {
		return s.host
	}
	return n.process.place.Hosts[peer]
}

func (n *network) placeStranger(peer, hostInJob int) {
	s := n.stranger(peer)
	if s == nil {
		return
	}
	where := foreignHost{s.card.ID.Job, hostInJob}
	if n.foreignHosts[where] == 0 {
		n.foreignHosts[where] = n.process.place.Size + len(n.foreignHosts)
	}
	s.hostInJob, s.host = hostInJob, n.foreignHosts[where]
}

// Number returns the peer number of a process, which a stranger is given when first met.
func (n *network) Number(id tcp.ID) (peer int, ok bool) {
	if id.Job == n.identity.job {
		return int(id.Rank), int(id.Rank) < n.process.place.Size
	}
	if peer, ok = n.numbers[id]; !ok {
		peer = n.process.engine.AddPeer()
		n.numbers[id], n.strangers = peer, append(n.strangers, &stranger{card: tcp.Card{ID: id, HostName: "unknown"}, host: -peer})
	}
	return peer, true
}

// welcome lets strangers call from now on.
func (n *network) welcome() error {
	if n.process.config.Provider != nil {
		return nil // a simulated job is alone in its world
	}
	err := n.openStream()
	if err == nil {
		err = n.stream.ListenLocally()
	}
	if err != nil {
		return mpierr.Other.New("%w", err)
	}
	n.poll()
	return nil
}

// meet returns the peer number of the process that a card describes.
func (n *network) meet(card tcp.Card) (peer int, err error) {
	if card.ID.Job != n.identity.job {
		if err := n.welcome(); err != nil {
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
	if s := n.stranger(peer); s != nil {
		// With no network port, this process cannot be called from another host, so it calls first.
		if s.card = card; !card.Here() && len(n.stream.Card().Addresses) == 0 {
			_, err = n.stream.Dial(peer)
		}
	}
	return peer, err
}

// gone returns why a peer can no longer be reached, or nil.
func (n *network) gone(peer int) error {
	if n.stranger(peer) == nil {
		return nil
	}
	return n.stream.Gone(peer)
}

// Lost ends the job for a peer that has vanished, unless it is a stranger with no bond to this process.
func (n *network) Lost(peer int, cause error) error {
	switch s := n.stranger(peer); {
	case s == nil && n.process.excused(peer):
	case s == nil:
		return cause
	case s.bonds > 0:
		return fmt.Errorf("in a connected job, %w", cause)
	}
	return nil
}

// strangersIn returns the members of a communicator that belong to other jobs.
func (c *Comm) strangersIn() []int32 {
	if len(c.process.network.strangers) == 0 {
		return nil
	}
	members := slices.Clone(c.local.peers)
	if c.IsInter() {
		members = append(members, c.remote.peers...)
	}
	return slices.DeleteFunc(members, func(peer int32) bool { return !c.process.isStranger(peer) })
}

// bond counts a communicator in (1) or out (-1) of what binds its strangers to this process.
func (c *Comm) bond(change int) {
	n := &c.process.network
	for _, peer := range c.strangersIn() {
		n.stranger(int(peer)).bonds += change
	}
}

// part waits until the strangers with whom c was the last bond would not miss this process.
func (c *Comm) part() {
	n := &c.process.network
	for _, peer := range c.strangersIn() {
		if n.stranger(int(peer)).bonds == 0 {
			c.process.awaitPeer("disconnect from", int(peer), 0, func() bool { return n.stream.SettleWith(int(peer)) })
		}
	}
}

// OpenToOthers reports whether something outside the job could end a wait of this process: it has
// a port open, shares a communicator with a live process of another job, or is in the middle
// of connecting to one.
// Internal: for mpigo's own packages.
func (p *Process) OpenToOthers() bool {
	for i, s := range p.network.strangers {
		if s.bonds > 0 && p.network.gone(p.place.Size+i) == nil {
			return true
		}
	}
	return len(p.dynamic.ports) > 0 || p.dynamic.meetings > 0
}
