package coll

import (
	"cmp"
	"math"
	"sync/atomic"

	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
	"mpigo/internal/shmem"
)

// A board is the shared memory through which the ranks of a team on one host make calls.
//
//	0        how many ranks have left
//	128      a page for each rank: how far it has read, its history, and its ring of slots
//	after    a ring of cells for each rank
//
// A call is a sequence of turns. In a turn a rank may post data, in its slot if it is small and
// else in a cell, and others read it from there. A rank writes only its own page and cells, and
// need not wait for its readers until a ring comes round.
//
// Two orders of stores keep that safe. A writer fills the payload and the stamps, and then publishes the slot's
// ticket; a reader touches neither before it has loaded that ticket. A reader publishes its done ticket after its
// last read; a writer reuses a slot or a cell only once every other rank is known to be past the turn that had it.
// The one exception to who writes is that the only reader of some bytes may overwrite them, before it is done.
// Each publication is followed by a ring of the others' doorbells, since they may be asleep.
type board struct {
	team           *Team
	region         shmem.Region
	rank, size     int
	ranks          []int // the team's rank for each
	all            []int // 0 to size-1
	pages          []*page
	cells          []byte
	cellSize       int
	cellMask       int  // the cells in a rank's ring, less one
	smallCells     bool // the host's budget is spent, so it takes only what fits one small cell
	bells          []*shmem.Doorbell
	crowded        bool
	direct         direct
	groupLimit     int    // the most ranks in a group
	near, subtrees groups // for barriers, and for reductions

	safe     ticket // all ranks have read this far
	slotUsed [slotsInRing]ticket
	cellUsed [cellsInRing]ticket
	previous stamp // of the call before

	tasks  []*Run // nonblocking calls, of which the first is under way
	driven bool

	// The call under way.
	number    uint64
	stalls    bool // it is a task's, and running
	hasRoom   bool // a task has found room for its post
	announced bool
	busy      bool
	stamp     stamp
	first     ticket
	turn      ticket // the next that is unused
	err       error  // ends the call
	late      error  // about an earlier call, so this one goes on
	observed  bool
	folding   folding
	short     shortFold
	wait      boardWait
}

// A ticket is the number of a call and of a turn in it. Since it starts afresh with each call,
// ranks that disagreed about one call still agree about the next.
type ticket uint64

const (
	turnBits    = 20
	lastTurn    = 1<<turnBits - 1
	mostCalls   = 1 << (64 - turnBits)
	slotsInRing = 32
	cellsInRing = 8 // at most
	slotPayload = 232
	pagesAt     = 2 * shmem.LineSize // processors fetch lines in pairs
)

func (t ticket) index() int { return int(t>>turnBits+t) % slotsInRing }

// Go checks a pointer by reading the first byte that it points to, so a page starts with what never changes.
type page struct {
	domain  atomic.Int64 // written once, before the ranks agree to use the board
	_       [2*shmem.LineSize - 8]byte
	done    atomic.Uint64 // the rank will read nothing more up to this ticket
	_       [2*shmem.LineSize - 8]byte
	history history
	slots   [slotsInRing]slot
}

// A slot's payload ends at its header, so that up to 40 bytes share one cache line with the flag.
type slot struct {
	payload         [slotPayload]byte
	stamp, previous stamp
	ticket          atomic.Uint64
}

func (b *board) payload(rank int, turn ticket, size int) []byte {
	if size <= slotPayload {
		start := (slotPayload - size) &^ 15
		return b.pages[rank].slots[turn.index()].payload[start : start+size]
	}
	return b.cells[(rank*(b.cellMask+1)+turn.index()&b.cellMask)*b.cellSize:][:size]
}

// begin starts the team's latest call, which is blocking.
func (b *board) begin(s stamp) { b.beginCall(s, b.team.calls) }

func (b *board) beginCall(s stamp, number uint64) {
	b.stamp, b.number, b.first, b.observed = s, number, ticket(number<<turnBits), b.team.Observer != nil
	b.turn, b.busy = b.first, true
}

func (b *board) tag() int32 { return int32(b.number & numberMask) }

// takeTurns returns the first of n turns.
func (b *board) takeTurns(n int) ticket {
	b.turn += ticket(n)
	return b.turn - ticket(n)
}

// end ends a blocking call.
func (b *board) end() error {
	if err := b.endCall(); err != nil {
		return err
	}
	return b.team.checkLeftovers()
}

func (b *board) endCall() (err error) {
	b.busy, b.previous = false, b.stamp
	b.finish(b.first + lastTurn)
	if b.err == nil && b.late == nil {
		return nil
	}
	err = b.late
	if b.err != nil {
		err, b.previous = b.err, b.stamp|failed
		if !mpierr.NeedsRecovery(err) { // the others are to fail by its notice, and not take this rank for one that disagrees
			b.team.history.markFailed(b.number)
		}
		b.team.noteFailure()
	}
	b.err, b.late = nil, nil
	return err
}

func (b *board) hasPosted(turn ticket) bool { return b.slotUsed[turn.index()] == turn }

// reserve returns the memory for what this rank posts in a turn, or false if it has done so or the call has failed.
func (b *board) reserve(turn ticket, size int) ([]byte, bool) {
	i := turn.index()
	used := b.slotUsed[i]
	if used == turn {
		return nil, false
	}
	if size > slotPayload {
		used, b.cellUsed[i&b.cellMask] = max(used, b.cellUsed[i&b.cellMask]), turn
	}
	b.slotUsed[i] = turn
	if used > b.safe {
		b.awaitReaders(used)
	}
	return b.payload(b.rank, turn, size), b.err == nil
}

// post lets the others read what was reserved.
func (b *board) post(turn ticket) { b.postAs(turn, b.stamp) }

// postAs publishes what was reserved under this rank's own stamp, which differs from the others' where the sizes do.
func (b *board) postAs(turn ticket, own stamp) {
	s := &b.pages[b.rank].slots[turn.index()]
	s.stamp, s.previous = own, b.previous
	shmem.Publish(&s.ticket, uint64(turn))
	b.ringDoorbells()
}

// read waits for a rank's post of this size. If the call has failed, the bytes mean nothing.
func (b *board) read(rank int, turn ticket, size int) []byte {
	return b.readAs(rank, turn, size, b.stamp)
}

func (b *board) readAs(rank int, turn ticket, size int, expected stamp) []byte {
	s := &b.pages[rank].slots[turn.index()]
	if s.ticket.Load() == uint64(turn) || b.awaitPost(rank, s, turn, size) {
		if s.stamp != expected || s.previous != b.previous {
			b.compare(rank, s, expected)
		}
	}
	return b.payload(rank, turn, size)
}

// finish says that this rank will read nothing more up to a turn.
func (b *board) finish(turn ticket) {
	shmem.Publish(&b.pages[b.rank].done, uint64(turn))
	b.ringDoorbells()
}

// allHaveBegun notes that every rank has been heard from in this call, and so has finished the
// earlier ones. Calls in which all hear from all thus never look at how far the others have read.
func (b *board) allHaveBegun() {
	if b.err == nil {
		b.safe = max(b.safe, b.first-1)
	}
}

func (b *board) ringDoorbells() {
	for _, bell := range b.bells {
		bell.Ring()
	}
}

func (b *board) awaitReaders(turn ticket) {
	safe := ticket(math.MaxUint64)
	for rank, p := range b.pages {
		if rank != b.rank {
			if ticket(p.done.Load()) < turn && !b.await(rank, &p.done, turn, math.MaxUint64) {
				return
			}
			safe = min(safe, ticket(p.done.Load()))
		}
	}
	b.safe = safe
}

// A boardWait is for a word of one rank to come within a range.
type boardWait struct {
	rank     int
	word     *atomic.Uint64
	from, to ticket
	search   searchTimer

	reached func() bool // bound once, so that waiting allocates nothing
	needs   func() []engine.Need
}

// A word alone is polled for about a microsecond, at first with no pause, before all progress is driven too.
const eagerSpins, spins = 400, 440

// await reports whether the wait ended without a failure of the call.
func (b *board) await(rank int, word *atomic.Uint64, from, to ticket) bool {
	if b.err != nil {
		return false
	}
	if !b.crowded && !b.stalls {
		for spun := range spins {
			if ticket(word.Load())-from <= to-from {
				return true
			}
			if spun > eagerSpins {
				shmem.Pause()
			}
		}
	}
	w := &b.wait
	w.rank, w.word, w.from, w.to, w.search = rank, word, from, to, searchTimer{}
	if b.stalls {
		b.err = errStalled
		return false
	}
	b.team.Engine.Await(w.reached, w.needs)
	return b.err == nil
}

func (b *board) reached() bool {
	w := &b.wait
	if b.err != nil || ticket(w.word.Load())-w.from <= w.to-w.from {
		return true
	}
	if w.search.due() {
		_, mismatch := b.team.findMismatch(b.tag(), b.stamp)
		b.err = cmp.Or(b.team.refused(b.tag()), mismatch, b.team.lostMember())
	}
	return b.err != nil
}

func (b *board) needs() []engine.Need {
	t, rank := b.team, b.ranks[b.wait.rank]
	return []engine.Need{{Verb: "meet", Peer: t.local.Peer(rank),
		Envelope: &engine.Envelope{Context: t.context, Source: int32(rank), Tag: b.tag(), Stamp: uint64(b.stamp)}}}
}
