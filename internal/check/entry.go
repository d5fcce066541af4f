package check

import (
	"cmp"
	"slices"

	"mpigo/internal/check/signature"
	"mpigo/internal/check/wire"
	"mpigo/internal/coll"
	"mpigo/internal/datatype"
)

// An entry is one member's call in a round.
type entry struct {
	caller *Caller
	rank   int // in the job
	member int
	held   bool
	clock  int

	// All members must have these alike. A call that was refused has no name, and is like any.
	name   string
	op     string
	agreed int

	inter           bool
	peersStart      int // the member that is rank 0 of the group that its root and blocks refer to
	root            int
	reduces         bool // each rank sends the same, and nothing is said of what it receives
	mayBeShort      bool // the library accepts less than is expected
	sends, receives row
}

// A row is what a rank sends, or receives.
type row struct {
	signatures []signature.Signature
	blocks     []block // by peer
}

type block struct {
	peer      int // or coll.EveryRank
	bytes     int
	signature int
}

func entryOf(x *coll.Exchange, caller *Caller) *entry {
	e := &entry{caller: caller, name: x.Kind.Procedure(x.Mode), root: x.Root, sends: rowOf(x.Sends), receives: rowOf(x.Receives)}
	e.reduces, e.mayBeShort = x.Op != nil, x.Kind == coll.Gatherv || x.Kind == coll.Scatterv
	if x.Op != nil {
		e.op = x.Op.String()
	}
	if x.Final {
		e.name = "MPI_Finalize"
	}
	return e
}

func rowOf(blocks []coll.Block) (r row) {
	var last *datatype.Type
	for _, b := range blocks {
		if b.Type != last {
			last = b.Type
			r.signatures = append(r.signatures, signature.Of(b.Type))
		}
		r.blocks = append(r.blocks, block{b.Peer, b.Size(), len(r.signatures) - 1})
	}
	slices.SortFunc(r.blocks, func(a, b block) int { return cmp.Compare(a.peer, b.peer) })
	return r
}

// with returns the block that a rank has for a peer.
func (r *row) with(peer int) (b block, found bool) {
	if len(r.blocks) == 1 && r.blocks[0].peer == coll.EveryRank {
		return r.blocks[0], true
	}
	if at, found := slices.BinarySearchFunc(r.blocks, peer, func(b block, peer int) int { return cmp.Compare(b.peer, peer) }); found {
		return r.blocks[at], true
	}
	return block{}, false
}

func (r *row) describe(b block) string { return r.signatures[b.signature].Describe(b.bytes) }

func (r *row) write(w *wire.Writer) {
	wire.WriteList(w, r.signatures, signature.Signature.Write)
	wire.WriteList(w, r.blocks, func(b block, w *wire.Writer) { w.Ints(b.peer, b.bytes, b.signature) })
}

func readRow(r *wire.Reader) row {
	return row{wire.ReadList(r, signature.Read), wire.ReadList(r, func(r *wire.Reader) block { return block{r.Int(), r.Int(), r.Int()} })}
}

func (e *entry) write(n *note) {
	n.caller(e.caller)
	n.Ints(e.member, e.clock, e.agreed, e.peersStart, e.root)
	for _, b := range [...]bool{e.held, e.inter, e.reduces, e.mayBeShort} {
		n.Bool(b)
	}
	n.Text(e.name)
	n.Text(e.op)
	e.sends.write(&n.Writer)
	e.receives.write(&n.Writer)
}

func (c *Checker) readEntry(from int, r *wire.Reader) *entry {
	return &entry{
		rank: from, caller: c.readCaller(from, r),
		member: r.Int(), clock: r.Int(), agreed: r.Int(), peersStart: r.Int(), root: r.Int(),
		held: r.Bool(), inter: r.Bool(), reduces: r.Bool(), mayBeShort: r.Bool(),
		name: r.Text(), op: r.Text(), sends: readRow(r), receives: readRow(r),
	}
}
