package coll

import (
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// An Inspector checks the calls of one team. Unlike an Observer, it may wait.
type Inspector interface {
	// Run is called before a blocking call, and returns what is called after it.
	Run(*Exchange) (end func())
	// Refused is called in place of a call whose arguments are bad.
	Refused()
}

// EveryRank is the peer of a block that has the same size and type for all peers.
const EveryRank = -1

// A Block is what a rank sends to one peer, or receives from it.
type Block struct {
	Peer int
	datatype.Buffer
}

// An Exchange is what one rank's call does, without the arguments that are not significant there.
type Exchange struct {
	Kind    Kind
	Mode    Mode
	Final   bool
	Root    int
	Op      *reduce.Op     // nil unless the rank takes part in a reduction
	Operand *datatype.Type // of that
	// Synchronizes is true if no MPI could end the call before all ranks have begun it.
	Synchronizes bool

	Sends, Receives []Block // a reduction has only Sends
	Reads, Writes   []datatype.Buffer
}

// runInspected takes its call by value, so that the calls that are not inspected stay on the stack.
//
//go:noinline
func (t *Team) runInspected(c Call) error {
	c.CloneArrays()
	if x := t.Describe(c, Blocking); x != nil {
		defer t.Inspector.Run(x)()
	}
	c.inspected = true
	return t.Run(&c)
}

// Describe returns what a call would do, or nil if it would be refused.
//
//go:noinline
func (t *Team) Describe(c Call, m Mode) *Exchange {
	if t.check(&c) != nil {
		return nil
	}
	x := &Exchange{Kind: c.Kind, Mode: m, Final: c.Final, Root: c.Root}
	root := t.isRoot(&c)
	switch {
	case c.Kind == Barrier:
		x.Synchronizes = true
	case c.Root == NoRank:
	case c.Kind == Bcast && root:
		x.Sends, x.Reads = c.Out.describe(1)
	case c.Kind == Bcast:
		x.Receives, x.Writes = c.Out.describe(1)
	case c.Kind.reduces():
		t.describeReduction(&c, x)
	case c.Kind >= NeighborAllgather:
		t.describeNeighbors(&c, x)
	default:
		t.describeRows(&c, x, root)
	}
	return x
}

// describe returns the blocks of a side that has so many, and their memory.
func (s *Side) describe(count int) (blocks []Block, memory []datatype.Buffer) {
	if !s.varied {
		return []Block{{EveryRank, s.Buffer}}, []datatype.Buffer{s.blocks(0, count)}
	}
	for peer := range count {
		blocks = append(blocks, Block{peer, s.blocks(peer, 1)})
		memory = append(memory, s.blocks(peer, 1))
	}
	return blocks, memory
}

func (t *Team) describeReduction(c *Call, x *Exchange) {
	x.Op, x.Operand = c.Op, c.In.Type
	x.Sends, x.Reads = c.In.describe(1)
	x.Writes = []datatype.Buffer{c.Out.Buffer}
	x.Synchronizes = c.In.Size() > 0 && (c.Kind == Allreduce || c.Kind == ReduceScatterBlock)
	if c.inPlace {
		x.Reads, x.Writes = nil, x.Reads
	} else if c.Root == ThisRank {
		x.Reads = nil
	}
}

func (t *Team) describeRows(c *Call, x *Exchange, root bool) {
	gathers, scatters := c.Kind == Gather || c.Kind == Gatherv, c.Kind == Scatter || c.Kind == Scatterv
	sent, received := t.peers, t.peers
	if gathers || c.Kind == Allgather || c.Kind == Allgatherv {
		sent = 1
	} else if scatters {
		received = 1
	}
	if !(scatters && !root || gathers && c.Root == ThisRank) {
		x.Sends, x.Reads = c.In.describe(sent)
	}
	if !(gathers && !root || scatters && c.Root == ThisRank) {
		x.Receives, x.Writes = c.Out.describe(received)
	}
	x.Synchronizes = (c.Kind == Allgather || c.Kind == Alltoall) && c.Out.Size() > 0
	if c.inPlace && scatters {
		x.Writes = nil
	} else if c.inPlace {
		x.Reads = nil
	}
}

func (t *Team) describeNeighbors(c *Call, x *Exchange) {
	x.Sends, x.Reads = c.In.describeAmong(t.Neighbors.Destinations, c.Kind <= NeighborAllgatherv)
	x.Receives, x.Writes = c.Out.describeAmong(t.Neighbors.Sources, false)
}

// describeAmong leaves out the blocks for a rank that is a neighbour twice, whose order depends on the topology.
func (s *Side) describeAmong(neighbors []int, oneForAll bool) (blocks []Block, memory []datatype.Buffer) {
	for i, peer := range neighbors {
		if peer == NoRank {
			continue
		}
		b := s.Buffer
		if !oneForAll {
			b = s.blocks(i, 1)
		}
		memory = append(memory, b)
		if slices.Index(neighbors, peer) == i && !slices.Contains(neighbors[i+1:], peer) {
			blocks = append(blocks, Block{peer, b})
		}
	}
	return blocks, memory
}
