package check

import (
	"slices"
	"strings"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/wire"
	"mpigo/internal/coll"
	"mpigo/internal/contextid"
	"mpigo/internal/engine"
	"mpigo/internal/hang"
)

// Each collective call is a round. Every member sends its entry to the communicator's coordinator, which compares
// them, and tells all when the last has come. A blocking call is held until then, and the completion of a nonblocking one.

// Members are the processes of a communicator, by the engine's numbers.
type Members struct {
	Context       uint64
	Rank          int
	Local, Remote []int32 // Remote is nil in an intracommunicator
	First         bool    // true in one group of an intercommunicator
}

// A Team checks the collectives of one communicator. It is its coll.Inspector.
type Team struct {
	checker *Checker
	Members
	// Private is true of a window's or a file's, whose collectives are the library's own and may use the buffers of its caller.
	Private bool

	alone   bool // some members belong to other jobs, so nothing is compared
	rounds  int
	inside  *Caller // the blocking call that a thread is in
	purpose *purpose
}

// A purpose is what the next round is for, where that is more than the collective that serves it.
type purpose struct {
	name   string
	agreed int // the assertions that all must give, if any
}

// NewTeam returns the checker of a communicator's collectives.
func (c *Checker) NewTeam(m Members) *Team {
	stranger := func(peer int32) bool { return !c.inJob(int(peer)) }
	return &Team{checker: c, Members: m, alone: slices.ContainsFunc(m.Local, stranger) || slices.ContainsFunc(m.Remote, stranger)}
}

type roundKey struct {
	context uint64
	number  int
}

// A Meeting is one rank's wait for the others to enter a round.
type Meeting struct {
	checker  *Checker
	caller   *Caller
	envelope engine.Envelope
	hold     *hold
	over     bool
	uses     []usage
}

// Over reports whether the call may complete.
func (m *Meeting) Over() bool { return m.over }

// Needs says what a meeting that is not over waits for.
func (m *Meeting) Needs() []engine.Need { return []engine.Need{{Verb: "meet", Envelope: &m.envelope}} }

// Attach has the buffers of a nonblocking or persistent call belong to its operation.
func (m *Meeting) Attach(o *Operation) {
	o.collective = true
	o.adopt(m.uses)
}

func (m *Meeting) await() {
	c := m.checker
	c.engine.Await(m.Over, m.Needs)
	if c.program != nil { // other threads may have called meanwhile
		c.SetCaller(m.caller)
	}
}

// Run is called before a blocking collective, and returns what is called after it.
func (t *Team) Run(x *coll.Exchange) (end func()) {
	c := t.checker
	if c.ending.begun && !c.ending.over {
		return func() {}
	}
	m := t.Enter(x)
	claims := c.claimAll(m.uses, m.caller)
	t.inside = m.caller
	m.await()
	return func() {
		t.inside = nil
		for _, k := range claims {
			c.dropClaim(k)
		}
		c.era.follow(x.Kind == coll.Barrier && len(t.Local) == c.network.Place.Size && !t.alone)
	}
}

// Enter begins a round for a collective of any mode.
func (t *Team) Enter(x *coll.Exchange) *Meeting {
	c := t.checker
	e := entryOf(x, c.caller())
	if t.purpose != nil {
		e.name, e.agreed, t.purpose = t.purpose.name, t.purpose.agreed, nil
	}
	if x.Op != nil {
		c.checkOperation(x.Op, x.Operand, e.caller)
	}
	m := t.begin(e, x.Mode != coll.Persistent, x.Synchronizes)
	if !t.Private {
		m.uses = usesOf(x)
	}
	return m
}

func usesOf(x *coll.Exchange) (uses []usage) {
	for _, b := range x.Reads {
		uses = append(uses, usage{b, Reads})
	}
	for _, b := range x.Writes {
		uses = append(uses, usage{b, Writes})
	}
	return uses
}

// Refused is called in place of a collective whose arguments are bad.
func (t *Team) Refused() { t.begin(&entry{caller: t.checker.caller()}, false, false) }

// Derives is called when the members make a new communicator. That sends nothing, but another MPI's would wait for all.
func (t *Team) Derives() {
	caller := t.checker.caller()
	nonblocking := strings.Contains(strings.ToLower(caller.Procedure), "idup")
	t.begin(&entry{caller: caller, name: "a constructor of a communicator, window or file"}, !nonblocking, false).await()
}

func (t *Team) begin(e *entry, held, synchronizes bool) *Meeting {
	c := t.checker
	if t.inside != nil {
		c.report(finding.ConcurrentCollectives, say("two collectives are called at once on %s", c.commLabel(t.Context)),
			c.own(e.caller, "begins"), c.own(t.inside, "has not returned"))
	}
	c.era.informed = true
	t.rounds++
	m := &Meeting{checker: c, caller: e.caller, envelope: engine.Envelope{Context: t.Context | contextid.Collective}, over: true}
	if t.alone || c.isBroken(t.Context) {
		return m
	}
	key := roundKey{t.Context, t.rounds}
	if held && len(t.Local)+len(t.Remote) > 1 {
		kind := finding.NeedsEarlyReturn
		if synchronizes {
			kind = nil
		}
		m.hold = c.newHold(&m.envelope, e.caller, hang.Any, kind, func() { m.over = true })
	}
	if m.hold != nil {
		m.over = false
		c.meetings[key] = m
	}
	t.sendEntry(key, e, m.hold != nil)
	return m
}

// sendEntry numbers the members through both groups, the first group's first. Member 0 is the coordinator.
func (t *Team) sendEntry(key roundKey, e *entry, held bool) {
	c := t.checker
	coordinator, members := int(t.Local[0]), len(t.Local)+len(t.Remote)
	e.member, e.held, e.clock = t.Rank, held, c.wildcards.clock
	switch {
	case t.Remote == nil:
	case t.First:
		e.inter, e.peersStart = true, len(t.Local)
	default:
		coordinator = int(t.Remote[0])
		e.inter, e.member = true, len(t.Remote)+t.Rank
	}
	if coordinator == c.rank {
		e.rank = c.rank
		c.coordinate(key, members, e)
		return
	}
	n := c.note(coordinator, entryTopic)
	n.Ints(int(key.context), key.number, members)
	e.write(n)
	n.send()
}

func (c *Checker) onEntry(from int, r *wire.Reader) {
	key, members := roundKey{uint64(r.Int()), r.Int()}, r.Int()
	c.coordinate(key, members, c.readEntry(from, r))
}

func (c *Checker) onPassed(from int, r *wire.Reader) {
	key, clock, rank := roundKey{uint64(r.Int()), r.Int()}, r.Int(), r.Int()
	c.pass(key, clock, rank, c.readCaller(from, r), r.Bool())
}

// pass ends a meeting, whose last entry was that of a rank and a caller.
func (c *Checker) pass(key roundKey, clock, rank int, last *Caller, agreed bool) {
	c.wildcards.clock = max(c.wildcards.clock, clock)
	m := c.meetings[key]
	if m == nil {
		return
	}
	delete(c.meetings, key)
	if kind := m.hold.suspicion; kind != nil && agreed {
		c.report(kind, say("the program goes on only because a collective returns before all its ranks have called it"),
			c.own(m.caller, "has to return early, on %s", c.commLabel(key.context)), by(rank, last, "was not reached while that waited"))
	}
	c.release(m.hold)
}
