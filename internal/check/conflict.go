package check

import (
	"slices"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/span"
	"mpigo/internal/check/wire"
	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// An origin compares each access with those of its own that are not complete. When it completes them, it tells
// their target, which compares them with those of other origins that nothing can have ordered: the ones between the
// same fences, within the same exposure, or under shared locks in the same era.

// An era is the time between two barriers of the whole job. What a rank does in it before it is
// informed, by anything that it receives or fetches, is not ordered after what any other rank does in it.
type era struct {
	number   int
	informed bool
}

// follow is called after a collective.
func (e *era) follow(barrierOfAll bool) {
	if barrierOfAll {
		e.number++
	}
	e.informed = !barrierOfAll
}

type access struct {
	caller    *Caller
	rank      int
	footprint span.Footprint // in the window
	writes    bool
	op        *reduce.Op     // nil unless it is atomic
	basic     *datatype.Type // of an atomic one

	// For the origin.
	fetches bool
	epoch   Epoch
	era     era
	node    *span.Node[*access]
}

func (c *Checker) accessOf(a Access, caller *Caller) *access {
	x := &access{caller: caller, rank: c.rank, op: a.Op, writes: a.Origin.Type != nil, fetches: a.Result.Type != nil, epoch: a.Epoch, era: c.era}
	count := a.Count
	if !x.fetches { // the origin may supply less than the target could take
		count = (a.Origin.Size() + a.Type.Size() - 1) / a.Type.Size()
	}
	x.footprint = span.Of(a.Offset, count, a.Type)
	if a.Op != nil {
		x.basic = datatype.Numbered(a.Type.Element().Number())
	}
	return x
}

func (a *access) verb() string {
	switch {
	case a.op != nil && a.writes:
		return "accumulates " + a.basic.String() + " with " + a.op.String() + " into"
	case a.op != nil:
		return "fetches " + a.basic.String() + " from"
	case a.writes:
		return "writes"
	}
	return "reads"
}

// conflict returns the kind of finding for two accesses at once to the same bytes, or nil.
func conflict(a, b *access) *finding.Kind {
	switch {
	case !a.writes && !b.writes:
		return nil
	case a.op == nil || b.op == nil || a.basic.Size() != b.basic.Size() || a.basic.Kind() != b.basic.Kind():
		return finding.RMAConflict
	case (a.footprint.Low-b.footprint.Low)%a.basic.Size() != 0 && len(a.footprint.Pieces())+len(b.footprint.Pieces()) == 2:
		return finding.RMAConflict // their elements straddle each other
	case a.op != b.op && a.writes && b.writes && a.rank != b.rank:
		return finding.Habit // the hint accumulate_ops lets an MPI assume one operation
	}
	return nil
}

// A comparison says whose accesses a new one is compared with.
type comparison int

const (
	atOrigin comparison = iota // the same rank's that are not complete
	inEpoch                    // other ranks', between the same fences or in the same exposure
	inEra                      // other ranks', which may have been ordered by loads from a window
)

func (c *Checker) findConflict(among *span.Tree[*access], a *access, target int, how comparison) {
	compared := 0
	for other := range among.Overlapping(a.footprint.Span) {
		compared++
		if compared > mostCompared {
			return
		}
		kind := conflict(a, other)
		if kind == nil || how != atOrigin && a.rank == other.rank {
			continue
		}
		if kind == finding.RMAConflict && how == inEra {
			kind = finding.PossibleConflict
		}
		if common, found := a.footprint.Common(&other.footprint); found {
			first, second := a, other
			if first.rank > second.rank {
				first, second = second, first
			}
			c.report(kind, say("two one-sided operations reach bytes %d to %d of rank %d's window, and nothing orders them", common.Low, common.High-1, target),
				by(first.rank, first.caller, "%s them", first.verb()), by(second.rank, second.caller, "%s them", second.verb()))
			return
		}
	}
}

// An epochKey names the accesses that may be at once: by the number of a fence or of an era.
type epochKey struct {
	epoch  Epoch
	number int
}

// exposures are the latest of each sort of epoch, at a target.
type exposures []*exposure

type exposure struct {
	key      epochKey
	tree     span.Tree[*access]
	accesses int
	noPut    *Caller // that has asserted it
}

// at returns the exposure with a key, and forgets those that no note can be on its way for.
func (x *exposures) at(key epochKey) *exposure {
	const kept = 2
	*x = slices.DeleteFunc(*x, func(e *exposure) bool { return e.key.epoch == key.epoch && e.key.number < key.number-kept })
	if i := slices.IndexFunc(*x, func(e *exposure) bool { return e.key == key }); i >= 0 {
		return (*x)[i]
	}
	*x = append(*x, &exposure{key: key})
	return (*x)[len(*x)-1]
}

func (x *exposures) open(key epochKey, assert Assertions, caller *Caller) {
	e := x.at(key)
	*e = exposure{key: key}
	if assert&NoPut != 0 {
		e.noPut = caller
	}
}

// mostPiecesSent bounds the note for one access.
const mostPiecesSent = 1024

func (w *Window) sendAccesses(target int, accesses []*access) {
	if w.team.alone {
		return
	}
	var n *note
	for _, a := range accesses {
		key := epochKey{a.epoch, 0}
		switch {
		case a.epoch == Fenced:
			key.number = w.fences
		case a.epoch == SharedLock && !a.era.informed:
			key.number = a.era.number
		case a.epoch != Started:
			continue
		}
		if a.epoch == SharedLock && !w.spendOnEra(a.era.number) {
			continue
		}
		if n == nil {
			n = w.checker.note(int(w.team.Local[target]), accessesTopic)
			n.Ints(int(w.team.Context))
		}
		n.Ints(int(key.epoch), key.number)
		a.write(n)
	}
	if n != nil {
		n.send()
	}
}

// spendOnEra bounds the notes of a rank that never waits for its targets.
func (w *Window) spendOnEra(number int) bool {
	const mostInEra = 1024
	if w.era != number {
		w.era, w.sentInEra = number, 0
	}
	w.sentInEra++
	return w.sentInEra <= mostInEra
}

func (a *access) write(n *note) {
	n.caller(a.caller)
	n.Bool(a.writes)
	pieces := a.footprint.Pieces()
	wire.WriteList(&n.Writer, pieces[:min(len(pieces), mostPiecesSent)], func(s span.Span, w *wire.Writer) { w.Ints(s.Low, s.High) })
	if a.op == nil {
		n.Ints(0, 0)
	} else {
		n.Ints(int(a.op.Code()), a.basic.Number())
	}
}

func (c *Checker) readAccess(from int, r *wire.Reader) *access {
	readSpan := func(r *wire.Reader) span.Span { return span.Span{Low: r.Int(), High: r.Int()} }
	return &access{
		rank: from, caller: c.readCaller(from, r), writes: r.Bool(), footprint: span.OfPieces(wire.ReadList(r, readSpan)),
		op: reduce.ByCode(uint8(r.Int())), basic: datatype.Numbered(r.Int()),
	}
}

func (c *Checker) onAccesses(from int, r *wire.Reader) {
	w := c.windows[uint64(r.Int())]
	for w != nil && len(r.Bytes) > 0 {
		e := w.exposed.at(epochKey{Epoch(r.Int()), r.Int()})
		a := c.readAccess(from, r)
		if a.writes && e.noPut != nil {
			c.report(finding.RMAAssertion, say("a window is updated in an epoch that began with MPI_MODE_NOPUT"),
				c.own(e.noPut, "asserts that"), by(from, a.caller, "%s it", a.verb()))
		}
		how := inEpoch
		if e.key.epoch == SharedLock {
			how = inEra
		}
		c.findConflict(&e.tree, a, c.rank, how)
		if e.accesses < mostFollowed {
			e.accesses++
			e.tree.Insert(a.footprint.Span, a)
		}
	}
}
