package coll

import (
	"cmp"
	"slices"

	"mpigo/internal/datatype"
)

// onBoard has a bit for each kind that a board can do. For those in acrossHosts it also does
// this host's part when the team has several hosts.
const (
	acrossHosts = 1<<Barrier | 1<<Bcast | 1<<Reduce | 1<<Allreduce
	onBoard     = acrossHosts | 1<<Gather | 1<<Scatter | 1<<Allgather | 1<<Allgatherv | 1<<Alltoall

	// Among few ranks it also does these, when they are short. Among many, reading every rank's post would cost more than their plans.
	ownResults = 1<<ReduceScatterBlock | 1<<Scan | 1<<Exscan
	ownSizes   = 1<<Gatherv | 1<<Scatterv | 1<<Alltoallv | 1<<Alltoallw
)

// boardKinds has a bit for each kind that the settings and hints leave to a board.
type boardKinds struct {
	kinds   uint32
	changes uint64 // of the settings, plus 1; 0 if kinds is out of date
}

func (t *Team) wantsBoard(k Kind) bool {
	if t.wanted.changes != t.Settings.Changes()+1 {
		t.findBoardKinds()
	}
	return t.wanted.kinds>>k&1 != 0 && !t.noBoard
}

func (t *Team) findBoardKinds() {
	t.wanted = boardKinds{onBoard, t.Settings.Changes() + 1}
	if t.size <= fewRanks {
		t.wanted.kinds |= ownResults | ownSizes
	}
	for k, rule := range table {
		if t.forced[k] != automatic || rule != nil && t.Settings.Int(rule.setting) != 0 || !t.Settings.Bool(useBoards) {
			t.wanted.kinds &^= 1 << k
		}
	}
}

// takes reports whether a call fits the board's cells and tickets.
func (b *board) takes(c *Call) bool {
	t := b.team
	if ownResults>>c.Kind&1 != 0 && c.bytes > smallestPiece {
		return false
	}
	if b.smallCells && !b.fitsOneCell(c) {
		return false
	}
	return c.bytes <= b.cellSize<<(turnBits-3)>>rounds(b.size) && t.calls < mostCalls &&
		(c.Op == nil || c.In.Type.Size() <= b.cellSize) && (b.size == t.size || t.composes(c))
}

func (b *board) fitsOneCell(c *Call) bool {
	if c.Kind == Scatter || c.Kind == Alltoall {
		return c.bytes <= b.cellSize>>rounds(b.size)
	}
	return c.bytes <= b.cellSize
}

// run makes a blocking call.
func (b *board) run(c *Call, s stamp) error {
	b.awaitTasks()
	b.begin(s)
	b.announced = false
	if b.size < b.team.size {
		b.runAcrossHosts(c)
	} else {
		b.runWithinHost(c)
	}
	if b.observed && (b.announced || b.size < b.team.size) {
		b.team.observe(Event{Action: Finished}, s, b.tag())
	}
	return b.end()
}

func (b *board) runWithinHost(c *Call) {
	switch c.Kind {
	case Barrier:
		b.announce("shared_flags", "all ranks are on one host")
		b.barrier()
	case Allreduce:
		b.folding.setOrder(c)
		b.reduce(c.In.Buffer, c.Out.Buffer, c.Op, everyone)
	case Reduce:
		b.folding.setOrder(c)
		b.reduce(c.In.Buffer, c.Out.Buffer, c.Op, c.Root)
	case ReduceScatterBlock, Scan, Exscan:
		b.announce("shared_whole", "all ranks are on one host, and the vector is short")
		b.folding.setOrder(c)
		b.reduceOwnResult(c)
	case Gatherv, Scatterv, Alltoallv, Alltoallw:
		b.moveVaried(c)
	default:
		b.runBlockMove(c)
	}
}

func (b *board) runBlockMove(c *Call) {
	d := blockMove{in: &c.In, out: &c.Out}
	d.describe(c)
	b.err = b.team.checkOwnSizes(c)
	if b.err == nil && !b.stalls && b.mayCopyDirectly(c) {
		b.alltoallByKernelOrCells(&d, c.inPlace)
		return
	}
	b.announce("shared_cells", "all ranks are on one host")
	if b.err == nil {
		b.moveBlocks(&d)
	}
}

// runAcrossHosts gathers or reduces to this host's leader on the board, has the leaders run a plan over messages,
// and broadcasts the result on the board.
func (b *board) runAcrossHosts(c *Call) {
	t, between := b.team, *c
	how, leader := t.choose(c), max(0, slices.Index(b.ranks, c.Root))
	how.scope = betweenHosts
	if b.observed {
		t.observe(how.event(), b.stamp, t.callTag())
	}
	if c.Kind == Reduce && b.rank == leader && t.rank != c.Root {
		var memory []byte
		between.Out.Buffer, memory = t.scratch.borrow(c.In.Count, c.In.Type)
		defer t.scratch.giveBack(memory)
	}
	if c.Kind == Barrier {
		b.moveBlocks(&blockMove{in: &c.In, out: &c.Out, writer: everyone, reader: leader})
	} else if c.Kind.reduces() {
		b.folding.order, b.folding.scans = binomial, false
		b.reduce(c.In.Buffer, between.Out.Buffer, c.Op, leader)
		between.In.Buffer = between.Out.Buffer
	}
	if b.rank == leader && b.err == nil {
		b.err = t.newRun(&between, how, b.stamp, t.callTag()).complete()
	}
	if c.Kind != Reduce {
		b.moveBlocks(&blockMove{in: &c.Out, out: &c.Out, writer: leader, reader: everyone, bytes: c.bytes})
	}
}

// announce tells the observer how a call within one host runs.
func (b *board) announce(algorithm, reason string) {
	if b.observed && b.size == b.team.size && !b.announced {
		b.announced = true
		b.team.observe(Event{Action: Chosen, Algorithm: algorithm, Reason: reason, Shared: true}, b.stamp, b.tag())
	}
}

// note tells the observer of a step with a peer, or one with each other rank.
func (b *board) note(a Action, peer int, turn ticket, first int, data datatype.Buffer) {
	for rank, inTeam := range b.ranks {
		if rank == peer || peer == everyone && rank != b.rank {
			b.team.observe(Event{Action: a, Round: int(turn - b.first), Peer: inTeam, Shared: true,
				Bytes: data.Size(), First: first, Count: data.Count, Data: data}, b.stamp, b.tag())
		}
	}
}

// compare finds out why a rank's slot has other stamps than this rank's.
func (b *board) compare(rank int, s *slot, expected stamp) {
	t := b.team
	if !s.stamp.agrees(expected) {
		b.err = cmp.Or(b.err, callMismatch(t.rank, expected, b.ranks[rank], s.stamp))
	} else if (s.previous|b.previous)&failed == 0 && !s.previous.agrees(b.previous) {
		if number := t.history.latest(b.previous, b.number-1); !b.wasReported(number) {
			b.late = earlier(callMismatch(t.rank, b.previous, b.ranks[rank], s.previous))
			t.history.markFailed(number)
		}
	}
}

// wasReported reports whether some rank has had an error for a recent call.
func (b *board) wasReported(number uint64) bool {
	return slices.ContainsFunc(b.pages, func(p *page) bool { return p.history.find(number)&failed != 0 })
}

// compareCall holds one of this rank's calls against what the others recorded for it.
// A rank that has given up the same call counts only while this one still waits in it.
func (b *board) compareCall(number uint64, mine stamp, waiting bool) error {
	var err error
	for rank, p := range b.pages {
		switch theirs := p.history.find(number); {
		case theirs == 0 || theirs.agrees(mine):
		case theirs&failed != 0 && !waiting:
			return nil
		case theirs.agrees(mine | failed):
			err = cmp.Or(err, gaveUp(b.ranks[rank], mine))
		default:
			err = callMismatch(b.team.rank, mine, b.ranks[rank], theirs)
		}
	}
	return err
}

// compareHistories finds a recent mismatch that no rank has reported.
func (b *board) compareHistories() error {
	h := b.team.history
	for i := range h {
		number := h[i].number.Load()
		if mine := h.find(number); mine != 0 && mine&failed == 0 {
			if err := b.compareCall(number, mine, false); err != nil {
				return earlier(err)
			}
		}
	}
	return nil
}
