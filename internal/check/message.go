package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unsafe"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/signature"
	"mpigo/internal/check/wire"
	"mpigo/internal/coll"
	"mpigo/internal/contextid"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// A sender announces each message in a note that goes just ahead of it, and puts the note's number into the
// envelope's stamp. The receiver compares the two calls when they match, and says so if the send is held.

type messages struct {
	sends     map[uint64]*send // by number
	receives  map[*engine.Request]*receive
	announced map[messageKey]*announcement
	copied    datatype.Buffer // Base is that of the latest packed copy, and Type that of its original
}

func (m *messages) open() {
	m.sends, m.receives, m.announced = map[uint64]*send{}, map[*engine.Request]*receive{}, map[messageKey]*announcement{}
}

type messageKey struct {
	sender int
	number uint64
}

// A send is kept until it has ended and, if it was released under suspicion, until it has matched.
type send struct {
	caller   *Caller
	claim    *claim // nil if an Operation has it
	hold     *hold
	envelope engine.Envelope
	ended    bool
}

type receive struct {
	caller   *Caller
	claim    *claim
	followed bool // by an Operation
	thorough bool // its buffer is sealed whenever the library is not writing it
	posted   uint64
	wildcard *pattern
}

// An announcement is a message that has no receive yet.
type announcement struct {
	sender    int
	caller    *Caller
	envelope  engine.Envelope
	size      int
	clock     int
	signature signature.Signature
	held      bool
	ready     bool
	arrived   uint64
}

// Step and Message make the checker an observer of its process.
func (c *Checker) Step(coll.Event) {}

// Message follows a send or a receive.
func (c *Checker) Message(t engine.Transfer) {
	switch {
	case t.Phase == engine.Started && c.process.IsPrivate(contextid.OfComm(t.Envelope.Context)):
	case t.Phase == engine.Started && t.Received:
		c.startReceive(t)
	case t.Phase == engine.Started:
		c.startSend(t)
	case t.Phase == engine.Matched:
		c.match(t)
	case t.Phase == engine.Ended && t.Received:
		c.endReceive(t)
	case t.Phase == engine.Ended:
		c.endSend(t)
	}
}

// Copies says that the next send is of a packed copy of a buffer.
func (c *Checker) Copies(original datatype.Buffer, copied unsafe.Pointer) {
	c.Touches(original, Reads)
	c.messages.copied = datatype.Buffer{Base: copied, Type: original.Type}
}

func isPartitioned(v engine.Envelope) bool { return v.Context != contextid.OfComm(v.Context) }

// claimTransfer returns who has made a send or a receive, and the claim on its buffer.
func (c *Checker) claimTransfer(t engine.Transfer, use Use) (*Caller, *claim, *Operation) {
	o := cmp.Or(c.operations[t.Request], c.partitions[t.Request])
	if o != nil && o.partitions != nil && use == receives { // a partition is the program's as soon as it has arrived
		return o.caller, c.claim(usage{t.Data, use}, o.caller), nil
	}
	if o == nil {
		caller := c.caller()
		return caller, c.claim(usage{t.Data, use}, caller), nil
	}
	k := c.claim(usage{t.Data, use}, o.caller)
	if k != nil {
		o.claims = append(o.claims, k)
	}
	return o.caller, k, o
}

// blockingSends need no checksum, unless another thread could change their buffers.
var blockingSends = []string{"MPI_Send", "MPI_Ssend", "MPI_Rsend", "MPI_Sendrecv"}

func (c *Checker) startSend(t engine.Transfer) {
	if _, programs := c.process.CommLabel(t.Envelope.Context); !programs && !isPartitioned(t.Envelope) {
		return
	}
	caller, k, o := c.claimTransfer(t, Reads)
	if c.process.Threaded() || !slices.Contains(blockingSends, strings.TrimSuffix(caller.Procedure, "_c")) {
		k.seal()
	}
	number, s := c.nextSerial(), &send{caller: caller, envelope: t.Envelope}
	if o == nil {
		s.claim = k
	}
	c.messages.sends[number] = s
	if !c.inJob(t.Peer) {
		t.Request.Envelope.Stamp = number | unannounced
		return
	}
	t.Request.Envelope.Stamp = number
	if buffered := t.Request.NoZeroCopy; !buffered && !isPartitioned(t.Envelope) {
		s.hold = c.holdSend(t, caller)
	}
	c.announce(t, number, s)
}

// unannounced marks the stamp of a message to another job, whose checker numbers its peers otherwise.
const unannounced = 1 << 55

func (c *Checker) announce(t engine.Transfer, number uint64, s *send) {
	sent := t.Data.Type
	if copied := c.messages.copied; copied.Type != nil && copied.Base == t.Data.Base {
		sent = copied.Type
	}
	c.messages.copied = datatype.Buffer{}
	n := c.note(t.Peer, messageTopic)
	n.caller(s.caller)
	n.Ints(int(t.Envelope.Context), int(t.Envelope.Source), int(t.Envelope.Tag), int(number), t.Size, c.wildcards.clock)
	signature.Of(sent).Write(&n.Writer)
	n.Bool(s.hold != nil)
	n.Bool(strings.HasPrefix(s.caller.Procedure, "MPI_Rsend") || strings.HasPrefix(s.caller.Procedure, "MPI_Irsend"))
	n.send()
}

func (c *Checker) onMessage(from int, r *wire.Reader) {
	a := &announcement{
		sender: from, caller: c.readCaller(from, r),
		envelope: engine.Envelope{Context: uint64(r.Int()), Source: int32(r.Int()), Tag: int32(r.Int()), Stamp: uint64(r.Int())},
		size:     r.Int(), clock: r.Int(), signature: signature.Read(r), held: r.Bool(), ready: r.Bool(), arrived: c.nextSerial(),
	}
	c.messages.announced[messageKey{from, a.envelope.Stamp}] = a
	c.wildcards.clock = max(c.wildcards.clock, a.clock)
	c.era.informed = true
	if next := c.messages.receives[c.engine.ReceiveFor(a.envelope)]; next != nil { // its buffer is about to be written
		c.unseal(next.claim, func() part { return by(from, a.caller, "sent the message, which came after the change") })
	}
}

func (c *Checker) endSend(t engine.Transfer) {
	number := t.Envelope.Stamp &^ unannounced
	s := c.messages.sends[number]
	if s == nil {
		return
	}
	s.ended = true
	c.unseal(s.claim, func() part { return c.own(c.caller(), "was under way when the data had left") })
	c.dropClaim(s.claim)
	c.endHold(s.hold)
	withdrawn := t.Request.Cancelled || t.Request.Failure() != nil
	if withdrawn && c.inJob(t.Peer) {
		n := c.note(t.Peer, withdrawnTopic)
		n.Ints(int(number))
		n.send()
	}
	if withdrawn || s.hold == nil || s.hold.suspicion == nil {
		delete(c.messages.sends, number)
	}
}

func (c *Checker) startReceive(t engine.Transfer) {
	r := &receive{posted: c.nextSerial(), wildcard: c.wildcards.take()}
	var o *Operation
	r.caller, r.claim, o = c.claimTransfer(t, receives)
	if o != nil {
		r.followed, r.thorough, r.wildcard = true, r.caller.isThorough(), o.wildcard
	}
	// Only a receive that waits for its message, while the program goes on, can be changed under it.
	if r.thorough && t.Peer == engine.AnyPeer {
		r.claim.seal()
	}
	c.messages.receives[t.Request] = r
}

func (c *Checker) endReceive(t engine.Transfer) {
	r := c.messages.receives[t.Request]
	if r == nil {
		return
	}
	delete(c.messages.receives, t.Request)
	c.fill(r.claim)
	if r.thorough {
		r.claim.seal()
	} else if !r.followed {
		c.dropClaim(r.claim)
	}
}

func (c *Checker) match(t engine.Transfer) {
	key := messageKey{t.Peer, t.Envelope.Stamp}
	a, r := c.messages.announced[key], c.messages.receives[t.Request]
	if r != nil && r.claim != nil {
		r.claim.sealed = 0
	}
	if a == nil || r == nil {
		return
	}
	delete(c.messages.announced, key)
	// A partition that ends inside an item is received as bytes.
	if !isPartitioned(t.Envelope) || t.Data.Type != datatype.Byte {
		received := signature.Of(t.Data.Type)
		if d := signature.Compare(a.signature, received, min(a.size, t.Data.Size())); d != nil {
			c.reportDifference(d, c.own(r.caller, "receives up to %s", received.Describe(t.Data.Size())), c.sender(a))
		}
	}
	if a.ready && a.arrived < r.posted {
		c.report(finding.ReadySend, say("a ready send started before its receive was posted"), c.sender(a), c.own(r.caller, "posted the receive later"))
	}
	c.findRace(r, a)
	if a.held {
		n := c.note(a.sender, matchedTopic)
		n.Ints(int(key.number), c.wildcards.clock)
		n.caller(r.caller)
		n.send()
	}
}

func (c *Checker) sender(a *announcement) part {
	if isPartitioned(a.envelope) {
		return by(a.sender, a.caller, "sends %s to rank %d, as partition %d", a.signature.Describe(a.size), c.rank, a.envelope.Tag)
	}
	label := c.commLabel(contextid.OfComm(a.envelope.Context))
	return by(a.sender, a.caller, "sends %s to rank %d, tag %d, on %s", a.signature.Describe(a.size), c.rank, a.envelope.Tag, label)
}

func (c *Checker) reportDifference(d *signature.Difference, parts ...part) {
	kind := finding.TypeMismatch
	if d.Harmless() {
		kind = finding.Habit
	}
	where := say("")
	if d.Offset > 0 {
		where = say(", at byte %d of the data", d.Offset)
	}
	c.report(kind, say("%v is sent where %v is received%v", d.Sent, d.Received, where), parts...)
}

func (c *Checker) onMatched(from int, r *wire.Reader) {
	number := uint64(r.Int())
	c.wildcards.clock = max(c.wildcards.clock, r.Int())
	s := c.messages.sends[number]
	if s == nil {
		return
	}
	if kind := s.hold.suspicion; kind != nil {
		c.report(kind, say("the program goes on only because a send is buffered: every rank waited until it was"),
			c.own(s.caller, "sends to rank %d, tag %d, on %s", from, s.envelope.Tag, c.commLabel(s.envelope.Context)),
			by(from, c.readCaller(from, r), "receives it, but was not reached while the send waited"))
		s.hold.suspicion = nil
	}
	if s.ended {
		delete(c.messages.sends, number)
	}
	c.release(s.hold)
}

func (c *Checker) reportUnreceived() {
	for _, a := range slices.SortedFunc(maps.Values(c.messages.announced), func(a, b *announcement) int { return cmp.Compare(a.arrived, b.arrived) }) {
		if !isPartitioned(a.envelope) {
			c.report(finding.UnreceivedMessage, say("a message was never received"), c.sender(a), c.own(c.caller(), "was reached without it"))
		}
	}
}
