package survival

import (
	"slices"

	"mpigo/internal/engine"
)

// A Vote is what one member brings to an agreement, or several together. To count one twice changes nothing.
type Vote struct {
	Flags        [2]int32 // and-ed
	Failed       []int    // the members that any voter knows to be dead, in order
	Acknowledged []int    // those whose death every voter has acknowledged, in order
	settled      int      // every voter has decided the agreements before this one
}

func (v Vote) with(other Vote) Vote {
	return Vote{
		Flags:  [2]int32{v.Flags[0] & other.Flags[0], v.Flags[1] & other.Flags[1]},
		Failed: slices.Compact(slices.Sorted(slices.Values(slices.Concat(v.Failed, other.Failed)))),
		Acknowledged: slices.DeleteFunc(slices.Clone(v.Acknowledged), func(member int) bool {
			_, common := slices.BinarySearch(other.Acknowledged, member)
			return !common
		}),
		settled: min(v.settled, other.settled),
	}
}

// An Agreement gives all surviving members the same vote. Votes go up a tree, the root decides, and the decision goes down.
//
// After a death the tree is another. A member reports again to a new parent, and asks each new child, which may have decided and so
// will not report. A member that has decided answers either with the decision, for as long as anybody could lack it.
//
// No two decisions can differ among the living. A decision passes only from parent to child, or in answer to the root. A new root
// decides only when each child has reported to it, which a child does only while it has no decision and after it has learnt that all
// its ancestors are dead. From then on it takes no message from those, so no older decision can reach it or its subtree.
type Agreement struct {
	series  *series
	number  int
	started bool // this rank has voted
	decided bool

	vote    Vote // all so far, and then the decision
	hasVote bool
	heard   map[int32]bool // the peers that have reported
	asked   map[int32]bool // and those that are expected to, or have been asked
	owed    []*engine.Peer // those that are to be sent the decision
	parent  int            // the member that was last reported to, or none
}

const none = -1

// Done reports whether there is a decision, and this rank has heard from the launcher of each death in it.
func (a *Agreement) Done() bool {
	return a.decided && !slices.ContainsFunc(a.vote.Failed, func(member int) bool { return !a.series.tree.dead(member) })
}

// Decision is valid once the agreement is Done.
func (a *Agreement) Decision() Vote { return a.vote }

// Number counts the earlier agreements of the communicator.
func (a *Agreement) Number() int { return a.number }

// Needs says what the agreement waits for.
func (a *Agreement) Needs() (needs []engine.Need) {
	const verb = "agree with"
	f := a.series
	if a.decided {
		return []engine.Need{{Verb: "hear of a death"}}
	}
	for _, child := range a.silentChildren() {
		needs = append(needs, engine.Need{Verb: verb, Peer: f.peer(child)})
	}
	if needs == nil {
		needs = []engine.Need{{Verb: verb, Peer: f.peer(f.tree.parent(f.members.Self))}}
	}
	return needs
}

func (a *Agreement) start(v Vote) {
	a.started = true
	a.count(v)
	for _, child := range a.silentChildren() {
		a.asked[a.series.members.Peers[child]] = true // nobody can have decided without this rank's vote
	}
	a.advance()
}

func (a *Agreement) count(v Vote) {
	if a.hasVote {
		v = v.with(a.vote)
	}
	a.vote, a.hasVote = v, true
}

func (a *Agreement) silentChildren() []int {
	f := a.series
	return slices.DeleteFunc(f.tree.children(f.members.Self), func(child int) bool { return a.heard[f.members.Peers[child]] })
}

// advance does what is due, after a vote or a death.
func (a *Agreement) advance() {
	if !a.started || a.decided {
		return
	}
	f, silent := a.series, a.silentChildren()
	for _, child := range silent {
		if peer := f.members.Peers[child]; !a.asked[peer] {
			a.asked[peer] = true
			a.send(f.peer(child), question)
		}
	}
	parent := f.tree.parent(f.members.Self)
	if len(silent) > 0 || parent == a.parent {
		return
	}
	deaths := a.vote
	deaths.Failed = f.deadMembers()
	a.count(deaths)
	if parent == f.members.Self {
		a.decide(a.vote)
	} else {
		a.parent = parent
		a.send(f.peer(parent), report)
	}
}

func (a *Agreement) receive(from *engine.Peer, m message) {
	switch {
	case a.decided && m.kind == decision:
	case a.decided:
		a.send(from, decision)
	case m.kind == decision:
		a.decide(m.vote)
	case m.kind == question:
		a.owed = append(a.owed, from)
	default:
		a.owed = append(a.owed, from)
		a.heard[int32(from.ID)] = true
		a.count(m.vote)
		a.advance()
	}
}

func (a *Agreement) decide(v Vote) {
	a.vote, a.decided = v, true
	for _, peer := range slices.Backward(a.owed) { // the last to report is likely to have the largest subtree
		a.send(peer, decision)
	}
	a.heard, a.asked, a.owed = nil, nil, nil
	a.series.noteDecision(a)
}

func (a *Agreement) send(to *engine.Peer, k kind) {
	a.series.service.send(to, message{k, a.series.context, a.number, a.vote})
}
