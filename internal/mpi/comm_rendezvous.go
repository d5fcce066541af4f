package mpi

import (
	"cmp"
	"encoding/binary"

	"mpigo/internal/contextid"
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

// The constructors in this file join processes that are not all the members of one communicator,
// so they cannot derive a context. A leader issues one. It travels in a context that follows from
// the arguments, where calls with the same arguments are told apart by their order.

// MaxStringTag is the length of the longest tag for CommFromGroup and IntercommFromGroups.
const MaxStringTag = 1023

// CreateGroup is Create for an intracommunicator, but collective over g alone.
// The tag tells apart the calls of different threads.
func (c *Comm) CreateGroup(g *Group, tag int) (*Comm, error) {
	if err := cmp.Or(c.needIntra(), checkMeetingTag(tag), c.checkSubgroup(g)); err != nil || g.rank == Undefined {
		return nil, err
	}
	channel := g.channel(contextid.Derive(contextid.Named(c.context, "group"), uint64(tag)))
	defer c.Tie(channel)()
	context, err := channel.agreeOnContext()
	if err != nil {
		return nil, err
	}
	g = c.local.derive(g.peers)
	return c.child(g, g, context), nil
}

// CommFromGroup returns a communicator of g's members, who all call it with the same tag.
// For the empty group it returns nil.
func CommFromGroup(g *Group, tag string, hints *info.Info) (*Comm, error) {
	if g.Size() == 0 {
		return nil, nil
	}
	if err := cmp.Or(g.checkMember(), checkStringTag(tag)); err != nil {
		return nil, err
	}
	if err := g.meet(); err != nil {
		return nil, err
	}
	context, err := g.channel(contextid.Named(0, tag)).agreeOnContext()
	if err != nil {
		return nil, err
	}
	return g.process.newComm(g, context).withHints(hints), nil
}

// agreeOnContext is collective over a channel.
func (c *Comm) agreeOnContext() (uint64, error) {
	message, err := c.bcastOutcome(binary.LittleEndian.AppendUint64(nil, c.process.network.IssueContext()), nil, 0)
	if err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint64(message), nil
}

func (g *Group) channel(meeting uint64) *Comm {
	return g.process.newChannel(g, g, contextid.Named(meeting, g.fingerprint()))
}

// CreateIntercomm joins c's group to a disjoint one, which makes the same call. The two leaders
// meet in peer, under the tag; those arguments and remoteLeader count only in the leader.
func (c *Comm) CreateIntercomm(leader int, peer *Comm, remoteLeader, tag int) (*Comm, error) {
	if err := cmp.Or(c.needIntra(), checkLeader("local", leader, c.local)); err != nil {
		return nil, err
	}
	channel := c.process.newChannel(c.local, c.local, c.nextContext())
	defer c.Tie(channel)()
	untie := func() {}
	defer func() { untie() }()
	inter, err := channel.joinGroups(leader, checkMeetingTag(tag), func(error) (*Comm, int, error) {
		if err := checkMeetingTag(tag); err != nil {
			return nil, 0, err
		}
		if peer == nil {
			return nil, 0, mpierr.Comm.New("the leader needs a valid peer communicator")
		}
		meeting := contextid.Derive(contextid.Named(peer.context, "leaders"), uint64(tag))
		way := c.process.newChannel(peer.local, peer.remote, meeting)
		untie = peer.Tie(way)
		return way, remoteLeader, checkLeader("remote", remoteLeader, peer.remote)
	})
	if err == nil {
		inter.Handled = c.Handled
	}
	return inter, err
}

// IntercommFromGroups joins two disjoint groups, whose members all call it with the same tag.
// remote and remoteLeader count only in the leader. If a group is empty, it returns nil.
func IntercommFromGroups(local *Group, leader int, remote *Group, remoteLeader int, tag string, hints *info.Info) (*Comm, error) {
	if local.Size() == 0 || remote != nil && remote.Size() == 0 {
		return nil, nil
	}
	if err := cmp.Or(local.checkMember(), checkLeader("local", leader, local), checkStringTag(tag)); err != nil {
		return nil, err
	}
	if err := local.meet(); err != nil {
		return nil, err
	}
	meeting := contextid.Named(1, tag)
	inter, err := local.channel(meeting).joinGroups(leader, nil, func(error) (*Comm, int, error) {
		if remote == nil {
			return nil, 0, mpierr.Group.New("the leader needs a valid remote group")
		}
		if err := checkLeader("remote", remoteLeader, remote); err != nil {
			return nil, 0, err
		}
		if err := remote.derive(remote.peers[remoteLeader:][:1]).meet(); err != nil {
			return nil, 0, err
		}
		both := contextid.Named(meeting, local.fingerprint()) + contextid.Named(meeting, remote.fingerprint())
		return local.process.newChannel(local, remote, both), remoteLeader, nil
	})
	if err != nil {
		return nil, err
	}
	return inter.withHints(hints), nil
}

// joinGroups makes an intercommunicator whose local group is that of the channel c. The leader calls
// find for the way to the other leader, and tells its group what it learns, or why it could not.
// find is told if the group is not whole, or a member brings a refusal; the other leader hears of that, if it still returns a way.
func (c *Comm) joinGroups(leader int, refusal error, find func(absence error) (way *Comm, rank int, err error)) (*Comm, error) {
	// Processes of other jobs may call the members as soon as the leaders have met, and give up
	// on one that is not yet here to listen.
	err := c.gatherArrivals(leader, refusal)
	var news []byte
	if c.Rank() == leader {
		news, err = c.meetLeader(find, err)
	}
	news, err = c.bcastOutcome(news, err, leader)
	if err != nil {
		return nil, err
	}
	ours, theirs := binary.LittleEndian.Uint64(news), binary.LittleEndian.Uint64(news[8:])
	remote, err := decodeGroup(news[16:], c.local)
	if err != nil {
		return nil, err
	}
	if shared := c.local.Intersection(remote).Size(); shared > 0 {
		return nil, mpierr.Comm.New("the two groups of an intercommunicator must be disjoint, but they share %d processes", shared)
	}
	if err := remote.meet(); err != nil {
		return nil, err
	}
	return c.process.newIntercomm(c.local, remote, ours < theirs, min(ours, theirs)), nil
}

// meetLeader returns the context that this leader issued, the other's, and the other's group.
func (c *Comm) meetLeader(find func(error) (*Comm, int, error), absence error) ([]byte, error) {
	way, rank, err := find(absence)
	if err != nil {
		return nil, err
	}
	if c.local.has(way.remote.peers[rank]) {
		return nil, mpierr.Rank.New("the remote leader, rank %d, is a member of the local group", rank)
	}
	ours, err := encodeGroup(c.local, c.process.network.IsForeign(int(way.remote.peers[rank])))
	if err != nil {
		return nil, err
	}
	context := binary.LittleEndian.AppendUint64(nil, c.process.network.IssueContext())
	sent, err := way.Isend(datatype.OfBytes(packOutcome(append(context[:8:8], ours...), absence)), rank, 0)
	if err != nil {
		return nil, err
	}
	theirs, err := way.receiveOutcome(rank)
	sent.Wait()
	err = cmp.Or(absence, err)
	if err == nil && c.local.mixed() {
		theirs, err = c.recodeForAbroad(theirs)
	}
	return append(context, theirs...), err
}

// recodeForAbroad rewrites the other leader's context and group so that members from other jobs can read it.
func (c *Comm) recodeForAbroad(theirs []byte) ([]byte, error) {
	remote, err := decodeGroup(theirs[8:], c.local)
	if err != nil {
		return nil, err
	}
	encoded, err := encodeGroup(remote, true)
	return append(theirs[:8], encoded...), err
}

// packOutcome lets a leader's result or error travel to its group.
func packOutcome(result []byte, err error) []byte {
	if err != nil {
		result = []byte(err.Error())
	}
	return append([]byte{byte(mpierr.ClassOf(err))}, result...)
}

func (c *Comm) receiveOutcome(source int) ([]byte, error) {
	packed, err := c.receiveBytes(source)
	if err != nil {
		return nil, err
	}
	if class := mpierr.Class(packed[0]); class != mpierr.Success {
		return nil, class.New("%s", packed[1:])
	}
	return packed[1:], nil
}

// bcastOutcome returns root's message or error in every rank of a channel, by way of a binomial tree. A rank that cannot get it passes its own error on.
func (c *Comm) bcastOutcome(message []byte, err error, root int) ([]byte, error) {
	size := c.Size()
	place, reach := (c.Rank()-root+size)%size, 1
	for reach < size && place&reach == 0 {
		reach <<= 1
	}
	if place > 0 {
		message, err = c.receiveOutcome((place - reach + root) % size)
	}
	outcome := datatype.OfBytes(packOutcome(message, err))
	for reach >>= 1; reach > 0; reach >>= 1 {
		if place+reach < size {
			c.Send(outcome, (place+reach+root)%size, 0) // a dead child's loss shows in later calls
		}
	}
	return message, err
}

// gatherArrivals returns in root once every rank of a channel has called it. Word of that, and of any error, goes up a binomial tree.
func (c *Comm) gatherArrivals(root int, err error) error {
	size := c.Size()
	place := (c.Rank() - root + size) % size
	for reach := 1; reach < size; reach <<= 1 {
		if place&reach != 0 {
			return cmp.Or(err, c.Send(datatype.OfBytes(packOutcome(nil, err)), (place-reach+root)%size, 0))
		}
		if place+reach < size {
			_, absence := c.receiveOutcome((place + reach + root) % size)
			err = cmp.Or(err, absence)
		}
	}
	return err
}

// receiveBytes receives a message of unknown length with tag 0.
func (c *Comm) receiveBytes(source int) ([]byte, error) {
	status, err := c.Probe(source, 0)
	if err != nil {
		return nil, err
	}
	message := make([]byte, status.Bytes)
	_, err = c.Recv(datatype.OfBytes(message), source, 0)
	return message, err
}

func (g *Group) checkMember() error {
	switch {
	case g.rank == Undefined:
		return mpierr.Group.New("this process is not a member of the group")
	case g.session != nil && g.session.closed.Load():
		return mpierr.Group.New("the group's session has been finalised")
	}
	return nil
}

func checkLeader(which string, rank int, g *Group) error {
	if rank < 0 || rank >= g.Size() {
		return mpierr.Rank.New("the %s leader, %d, is not among the ranks 0 to %d", which, rank, g.Size()-1)
	}
	return nil
}

func checkMeetingTag(tag int) error {
	switch {
	case tag == AnyTag:
		return mpierr.Tag.New("the tag cannot be MPI_ANY_TAG")
	case tag < 0 || tag > MaxTag:
		return mpierr.Tag.New("tag %d is outside 0 to %d", tag, MaxTag)
	}
	return nil
}

func checkStringTag(tag string) error {
	if len(tag) > MaxStringTag {
		return mpierr.Arg.New("the string tag has %d bytes; the limit is %d", len(tag), MaxStringTag)
	}
	return nil
}
