package check

import (
	"cmp"
	"maps"
	"slices"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/signature"
	"mpigo/internal/coll"
)

type coordinator struct {
	rounds map[roundKey]*round
	// derailed holds the contexts in which members have made different calls, after which their rounds mean nothing.
	derailed map[uint64]bool
}

func (k *coordinator) open() { k.rounds, k.derailed = map[roundKey]*round{}, map[uint64]bool{} }

type round struct {
	entries []*entry // by member
	first   *entry   // to come
	missing int
	clock   int
	void    bool // a call was refused, or did not match; nobody waits, and nothing more is compared
}

func (c *Checker) coordinate(key roundKey, members int, e *entry) {
	k := &c.coordinator
	r := k.rounds[key]
	if r == nil {
		r = &round{entries: make([]*entry, members), first: e, missing: members}
		k.rounds[key] = r
	}
	if k.derailed[key.context] || e.member >= len(r.entries) || r.entries[e.member] != nil {
		c.dismiss(key, r, e, false)
		c.tell(key, e, e, 0, false)
		delete(k.rounds, key)
		return
	}
	r.entries[e.member] = e
	r.missing--
	r.clock = max(r.clock, e.clock)
	if r.void || e.name == "" || !c.agree(key, r.first, e) {
		r.void = true
		c.dismiss(key, r, e, false)
	} else if r.missing == 0 {
		c.compareBlocks(r)
		c.dismiss(key, r, e, true)
	}
	if r.missing == 0 {
		delete(k.rounds, key)
	}
}

// dismiss lets go all members that wait.
func (c *Checker) dismiss(key roundKey, r *round, last *entry, agreed bool) {
	for _, e := range r.entries {
		if e != nil {
			c.tell(key, e, last, r.clock, agreed)
		}
	}
}

func (c *Checker) tell(key roundKey, e, last *entry, clock int, agreed bool) {
	if !e.held {
		return
	}
	e.held = false
	if e.rank == c.rank {
		c.pass(key, clock, last.rank, last.caller, agreed)
		return
	}
	n := c.note(e.rank, passedTopic)
	n.Ints(int(key.context), key.number, clock, last.rank)
	n.caller(last.caller)
	n.Bool(agreed)
	n.send()
}

// agree compares what all members must have alike.
func (c *Checker) agree(key roundKey, a, b *entry) bool {
	if a.rank > b.rank { // so that the finding does not depend on who came first
		a, b = b, a
	}
	differ := func(kind *finding.Kind, what, format string, x, y any) bool {
		c.report(kind, say("the ranks of %s %s", c.commLabel(key.context), what), by(a.rank, a.caller, format, x), by(b.rank, b.caller, format, y))
		return false
	}
	switch {
	case a.name != b.name:
		c.coordinator.derailed[key.context] = true
		return differ(finding.CollectiveMismatch, "make different collective calls", "is its collective call number %d on that", key.number, key.number)
	case a.root != b.root && !a.inter:
		return differ(finding.CollectiveMismatch, "disagree on the root", "has root %d", a.root, b.root)
	case a.op != b.op && a.reduces && b.reduces:
		return differ(finding.CollectiveMismatch, "disagree on the operation", "has %s", a.op, b.op)
	case a.agreed != b.agreed:
		return differ(finding.RMAAssertion, "disagree on the assertions of a fence", "gives %v", Assertions(a.agreed), Assertions(b.agreed))
	}
	return true
}

// compareBlocks reports the first block that is not sent as it is received. A block that is
// the same for every peer is compared with one of them, so most rounds take linear time.
func (c *Checker) compareBlocks(r *round) {
	var model *entry
	for _, e := range r.entries {
		switch {
		case !e.reduces:
			if !c.compareRow(r, e, true) || !c.compareRow(r, e, false) {
				return
			}
		case len(e.sends.blocks) == 0:
		case model == nil:
			model = e
		case !c.compareOperands(model, e):
			return
		}
	}
}

func (c *Checker) compareRow(r *round, e *entry, sending bool) bool {
	own := &e.receives
	if sending {
		own = &e.sends
	}
	for _, b := range own.blocks {
		peer := b.peer
		if peer == coll.EveryRank {
			peer = max(e.root, 0)
		}
		if e.peersStart+peer >= len(r.entries) {
			continue
		}
		sender, receiver := e, r.entries[e.peersStart+peer]
		if !sending {
			sender, receiver = receiver, sender
		}
		if !c.compareTransfer(sender, receiver) {
			return false
		}
	}
	return true
}

func (c *Checker) compareTransfer(sender, receiver *entry) bool {
	sent, sends := sender.sends.with(receiver.member - sender.peersStart)
	expected, receives := receiver.receives.with(sender.member - receiver.peersStart)
	if !sends || !receives {
		return true
	}
	d := signature.Compare(sender.sends.signatures[sent.signature], receiver.receives.signatures[expected.signature], min(sent.bytes, expected.bytes))
	if d == nil && sent.bytes == expected.bytes {
		return true
	}
	parts := []part{
		by(receiver.rank, receiver.caller, "receives %s from rank %d", receiver.receives.describe(expected), sender.rank),
		by(sender.rank, sender.caller, "sends %s to rank %d", sender.sends.describe(sent), receiver.rank),
	}
	kind := finding.CollectiveMismatch
	if sender.mayBeShort && sent.bytes < expected.bytes {
		kind = finding.Habit
	}
	if d != nil && (!d.Harmless() || sent.bytes == expected.bytes) {
		c.reportDifference(d, parts...)
	} else {
		c.report(kind, say("a collective sends %d bytes where exactly %d are expected", sent.bytes, expected.bytes), parts...)
	}
	return false
}

func (c *Checker) compareOperands(a, b *entry) bool {
	x, y := a.sends.blocks[0], b.sends.blocks[0]
	d := signature.Compare(a.sends.signatures[0], b.sends.signatures[0], min(x.bytes, y.bytes))
	if d == nil && x.bytes == y.bytes {
		return true
	}
	kind := finding.CollectiveMismatch
	if d != nil && !d.Harmless() {
		kind = finding.TypeMismatch
	} else if x.bytes == y.bytes {
		kind = finding.Habit
	}
	c.report(kind, say("the ranks of a reduction disagree on its count or datatype"),
		by(a.rank, a.caller, "reduces %s", a.sends.describe(x)), by(b.rank, b.caller, "reduces %s", b.sends.describe(y)))
	return false
}

// reportUnmet reports the rounds that some members never entered.
func (c *Checker) reportUnmet() {
	k := &c.coordinator
	byNumber := func(a, b roundKey) int { return cmp.Compare(a.number, b.number) }
	for _, key := range slices.SortedFunc(maps.Keys(k.rounds), byNumber) {
		if r := k.rounds[key]; !r.void && !k.derailed[key.context] {
			k.derailed[key.context] = true
			c.report(finding.CollectiveMismatch, say("%d of the %d ranks of %s never made a collective call", r.missing, len(r.entries), c.commLabel(key.context)),
				by(r.first.rank, r.first.caller, "made it"))
		}
	}
}
