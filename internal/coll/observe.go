package coll

import "mpigo/internal/datatype"

// An Observer is told what happens inside collectives. It runs inside the gate, and must not call MPI.
type Observer func(Event)

// An Action is what an Event reports.
type Action uint8

// A call reports Chosen, then its steps, then Finished. A message is reported before it is sent,
// a shared cell once it is posted, and a receive when it is done.
const (
	Chosen Action = iota
	Sent
	Received
	Reduced
	Finished
)

// An Event is one step of one rank in a collective.
type Event struct {
	Action     Action
	Kind       Kind
	Mode       Mode
	Context    uint64 // of the team's messages
	Tag        int32  // with Context, the same for one call on all ranks
	Leader     int    // the engine's number for one fixed member, since disjoint teams may share a context
	Rank, Size int

	// For Chosen.
	Algorithm, Reason string
	ByHost            bool // the algorithm runs between hosts, and a tree or shared cells within each

	// For the steps.
	Round    int
	Peer     int  // not for Reduced
	Process  int  // the engine's number for Peer
	Remote   bool // Peer is a rank of the other group
	Shared   bool // through shared cells, not a message
	ByKernel bool // with Shared: by the kernel's copy instead. If the kernel refuses, nothing is Received
	Bytes    int
	// First and Count are a range of the items of a reduction's vector. Elsewhere they are of the
	// buffer at hand, and count bytes where that is packed.
	First, Count int
	Data         datatype.Buffer // for Sent, during the event
}

func (t *Team) observe(e Event, s stamp, tag int32) {
	e.Kind, e.Mode, e.Context, e.Tag, e.Rank = s.kind(), s.mode(), t.context, tag, t.rank
	e.Size, e.Leader = t.size, t.local.Peer(0).ID
	if t.remote != nil {
		e.Leader = min(e.Leader, t.remote.Peer(0).ID)
	}
	if e.Action == Sent || e.Action == Received {
		e.Process = t.peer(&step{peer: e.Peer, remote: e.Remote}).ID
	}
	t.Observer(e)
}

func (r *Run) observe(e Event) {
	// A run that is only a part of a call on a board leaves its beginning and end to the board.
	isPart := r.choice.scope == betweenHosts || r.call.served != 0
	if r.choice.scope != withinHost && (!isPart || e.Action != Chosen && e.Action != Finished) {
		r.team.observe(e, r.stamp, r.tag)
	}
}

func (c choice) event() Event {
	return Event{Action: Chosen, Algorithm: algorithmNames[c.algorithm], Reason: c.reason, ByHost: c.scope != allRanks}
}

func (r *Run) observeStep(s *step) {
	e, at := Event{Round: r.round, Peer: s.peer, Remote: s.remote}, s.to
	switch s.verb {
	case send:
		e.Action, at = Sent, s.from
	case receive:
		e.Action = Received
	case combine:
		e.Action, e.Round = Reduced, max(0, r.round-1)
	default:
		return
	}
	b := r.buffer(at)
	e.Bytes, e.Count, e.First, e.Data = b.Size(), b.Count, r.firstItem(at), b
	if e.Bytes > 0 || !r.plan.sparse {
		r.observe(e)
	}
}

func (r *Run) firstItem(s span) int {
	side := &r.call.Out
	if s.area == input {
		side = &r.call.In
	}
	count := side.Count
	if s.area == scratch {
		count = r.layout.scratch.Count
	}
	switch measure := r.plan.measures[s.area]; {
	case measure == inFractions:
		return r.position(s, s.first%whole, count)
	case measure == inShares:
		return r.layout.edges[s.first%r.team.size]
	case r.call.Kind.reduces():
		return r.layout.edges[r.team.rank]
	case s.area != scratch && side.varied:
		return side.Displs[s.first]
	}
	return s.first * count
}
