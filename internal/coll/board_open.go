package coll

import (
	"cmp"
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
	"mpigo/internal/shmem"
	"mpigo/internal/tool"
)

var (
	useBoards = tool.Declare(tool.Setting{
		Name: "COLLECTIVE_SHARED", Kind: tool.Boolean, Default: "1", Verbosity: tool.TunerBasic, Scope: tool.AllEqual,
		Help: "Let collectives within a host go through shared cells instead of messages.",
	})
	boardAfter = tool.Declare(tool.Setting{
		Name: "COLLECTIVE_SHARED_AFTER", Default: "2", Verbosity: tool.TunerDetail, Scope: tool.AllEqual,
		Help: "Blocking collectives that a communicator makes over messages before it is given shared cells.",
	})
)

const (
	mostBoards     = 512 // of a process: each is a mapping, of which the kernel allows some 65,000
	mostOnBoard    = 4096
	smallestCell   = 64 << 10  // stays in the cache on its way
	crowdedCell    = 128 << 10 // when a hand-off costs a switch of processes
	largestCell    = 128 << 10
	overBudgetCell = 4 << 10
	fewRanks       = 16 // more have half as many cells each
	// hostCells is the budget for all boards of a host. A rank that has spent its share gets only boards with small cells.
	hostCells, leastShare = 256 << 20, 2 << 20
)

// considerBoard opens a board once the team has shown that it makes more than a call or two.
// Every rank of the host does so in the same call, whose stamp is s.
func (t *Team) considerBoard(s stamp) error {
	if !t.countBoardless(s.kind()) {
		return nil
	}
	t.noBoard = true
	b := &board{team: t, ranks: t.hostMap().of(t.rank)}
	b.rank, b.size = slices.Index(b.ranks, t.rank), len(b.ranks)
	if b.size == 1 || b.size > mostOnBoard {
		return nil
	}
	for _, rank := range b.ranks {
		bell, ok := t.Reach(t.local.Peer(rank))
		if !ok {
			return nil
		}
		if bell != nil && rank != t.rank {
			b.bells = append(b.bells, bell)
		}
	}
	opened, err := b.share(s)
	if opened {
		b.attachPages()
		t.board, t.noBoard, t.boards = b, false, append(t.boards, b)
	}
	return err
}

// countBoardless reports whether the time for a board has come. An alltoall among many does not wait, since its messages would leave a ring for each pair.
func (t *Team) countBoardless(k Kind) bool {
	t.boardless++
	return t.boardless > t.Settings.Int(boardAfter) || k == Alltoall && t.size > fewRanks
}

// share has the first rank allocate the region and the others map it, and reports whether all could.
func (b *board) share(s stamp) (opened bool, err error) {
	t := b.team
	offer := []int64{-1, 0} // the region's offset, and whether the host is crowded
	if b.rank == 0 && len(t.boards) < mostBoards {
		b.region, err = t.Arena.Allocate(b.measure(t.Crowded))
		if err == nil {
			offer[0] = b.region.Offset
		}
		if t.Crowded {
			offer[1] = 1
		}
	}
	verdict := []int64{1, 0} // whether this rank cannot have it, and whether it has spent its share
	if err = t.agree(offer, s); err == nil && offer[0] >= 0 {
		if b.rank != 0 && len(t.boards) < mostBoards {
			b.region, _ = t.Arena.Map(offer[0], b.measure(offer[1] != 0))
		}
		if b.region.Bytes != nil {
			verdict[0] = 0
			b.showDomain()
		}
		if t.cellBytes+b.ownCells() > max(hostCells/max(t.HostRanks, 1), leastShare) {
			verdict[1] = 1
		}
		t.sealing = true
		err = t.agree(verdict, s)
		t.sealing = false
	}
	b.smallCells = verdict[1] != 0
	opened = err == nil && verdict[0] == 0
	if !opened && b.region.Bytes != nil {
		t.Arena.Unmap(b.region) // it holds a page for each rank at most
	}
	return opened, err
}

// agree replaces each value with the largest that a rank of this host has.
func (t *Team) agree(values []int64, s stamp) error {
	both := Side{Buffer: datatype.Of(values)}
	c := Call{Kind: Allreduce, Op: reduce.Max, In: both, Out: both}
	return t.newRun(&c, choice{algorithm: recursiveDoubling, scope: withinHost}, s, t.callTag()|setUpTag).complete()
}

// measure chooses the size of the cells, and returns that of the region.
func (b *board) measure(crowded bool) int {
	// A cell that is divided among the ranks should still give each a page.
	b.crowded, b.cellSize = crowded, min(max(smallestCell, 4096<<rounds(b.size)), largestCell)
	if crowded {
		b.cellSize = max(b.cellSize, crowdedCell)
	}
	b.cellMask = cellsInRing - 1
	if b.size > fewRanks {
		b.cellMask /= 2
	}
	return b.cellsAt() + b.size*b.ownCells()
}

func (b *board) ownCells() int { return (b.cellMask + 1) * b.cellSize }

func (b *board) cellsAt() int { return (pagesAt + b.size*pageSize + 4095) &^ 4095 }

// attachPages lays the pages and cells over the region, once all ranks have mapped it.
func (b *board) attachPages() {
	if b.smallCells {
		b.cellSize, b.cellMask = overBudgetCell, cellsInRing/2-1
	}
	b.team.cellBytes += b.ownCells()
	for rank := range b.size {
		b.pages = append(b.pages, shmem.At[page](b.region.Bytes, pagesAt+rank*pageSize))
		b.all = append(b.all, rank)
	}
	b.cells = b.region.Bytes[b.cellsAt():]
	b.formGroups()
	b.wait.reached, b.wait.needs, b.folding.board = b.reached, b.needs, b
	b.team.moveHistory(&b.pages[b.rank].history)
}

func (t *Team) moveHistory(to *history) {
	for i := range t.history {
		if number := t.history[i].number.Load(); number != 0 {
			to.record(number, t.history.find(number))
		}
	}
	t.history = to
}

// Release gives up what the team holds. Calls that are under way still finish.
func (t *Team) Release() {
	t.stopDiscarding()
	b := t.board
	t.board, t.noBoard = nil, true
	if b != nil && len(b.tasks) == 0 {
		b.close()
	}
}

func (b *board) close() {
	t := b.team
	t.moveHistory(new(history))
	t.cellBytes -= b.ownCells()
	t.boards = slices.DeleteFunc(t.boards, func(other *board) bool { return other == b })
	// Each rank counts itself out after its last access. So the one that counts last may free the memory, and
	// knows that any rank that was going to report a mismatch has done so.
	if shmem.Word(b.region.Bytes, 0).Add(1) == uint64(b.size) {
		t.unreported = cmp.Or(t.unreported, b.compareHistories())
		t.Arena.Free(b.region)
	} else {
		t.Arena.Unmap(b.region)
	}
}
