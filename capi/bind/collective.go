package bind

import (
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
)

// A side is what a collective sends, or what it receives.
type side int

const (
	sendSide side = iota
	recvSide
)

var sideNames = [...]struct{ counts, displs, types string }{
	{"sendcounts", "the send displacements", "sendtypes"},
	{"recvcounts", "the receive displacements", "recvtypes"},
}

// blockArrays is where the arrays of each side are decoded. One serves all threads, because a
// collective takes its copy before it first leaves the gate.
type blockArrays struct {
	sides [2]mpi.Blocks
	types [2][]*datatype.Type
}

func (l *Library) keptBlocks(s side) *mpi.Blocks { return &l.blockArrays.sides[s] }

// peers returns how many blocks a collective's arrays describe.
func peers(comm *mpi.Comm) int {
	if comm.IsInter() {
		remote, _ := comm.RemoteGroup()
		return remote.Size()
	}
	return comm.Size()
}

// peersOfRoot returns the length of arrays that are significant only at the root: 0 in every other rank.
func peersOfRoot(comm *mpi.Comm, root int) int {
	if comm.IsInter() && root == mpi.Root || !comm.IsInter() && root == comm.Rank() {
		return peers(comm)
	}
	return 0
}

func indegree(comm *mpi.Comm) int {
	sources, _, _ := comm.Neighbors()
	return len(sources)
}

func outdegree(comm *mpi.Comm) int {
	_, destinations, _ := comm.Neighbors()
	return len(destinations)
}

// blocks decodes one side of a v collective.
func (l *Library) blocks(s side, large bool, n int, base unsafe.Pointer, counts, displs word, t *datatype.Type) *mpi.Blocks {
	b := l.placeBlocks(s, large, large, n, base, counts, displs)
	b.Type, b.Types = t, nil
	return b
}

// typedBlocks decodes one side of a w collective. The datatype of an empty block may be anything.
func (l *Library) typedBlocks(s side, large, wideDispls bool, n int, base unsafe.Pointer, counts, displs, types word) *mpi.Blocks {
	b, kept := l.placeBlocks(s, large, wideDispls, n, base, counts, displs), l.blockArrays.types[s][:0]
	for i := range checkArray(types, sideNames[s].types, len(b.Counts)) {
		kept = append(kept, l.datatypes.find(load(types+word(i*l.datatypes.width), l.datatypes.width)))
	}
	b.Type, b.Types, l.blockArrays.types[s] = nil, kept, kept
	return b
}

func (l *Library) placeBlocks(s side, wideCounts, wideDispls bool, n int, base unsafe.Pointer, counts, displs word) *mpi.Blocks {
	if base == mpi.InPlace {
		n = 0
	}
	kept := l.keptBlocks(s)
	kept.Counts = appendNumbers(kept.Counts[:0], counts, checkArray(counts, sideNames[s].counts, n), wideCounts)
	kept.Displs = appendNumbers(kept.Displs[:0], displs, checkArray(displs, sideNames[s].displs, n), wideDispls)
	kept.Base = base
	return kept
}

// shareCounts decodes the counts of a reduce-scatter.
func (l *Library) shareCounts(large bool, n int, counts word) []int {
	kept := l.keptBlocks(recvSide)
	kept.Counts = appendNumbers(kept.Counts[:0], counts, checkArray(counts, "recvcounts", n), large)
	return kept.Counts
}

func appendNumbers(numbers []int, array word, n int, wide bool) []int {
	for i := range word(n) {
		if wide {
			numbers = append(numbers, int(*at[int64](array + 8*i)))
		} else {
			numbers = append(numbers, int(*at[int32](array + 4*i)))
		}
	}
	return numbers
}
