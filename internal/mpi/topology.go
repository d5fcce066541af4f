package mpi

import "mpigo/internal/mpierr"

// A TopologyKind says how a communicator's ranks are arranged.
type TopologyKind int

// The kinds of topology.
const (
	NoTopology TopologyKind = Undefined
	Cartesian  TopologyKind = 211
	Graph      TopologyKind = 212
	DistGraph  TopologyKind = 213
)

var topologyNames = map[TopologyKind]string{Cartesian: "Cartesian", Graph: "graph", DistGraph: "distributed graph"}

// A topology never changes, so duplicates share it.
type topology struct {
	kind    TopologyKind
	in, out Edges // this rank's
	grid    Grid  // if Cartesian
	graph   graph // if Graph
}

// Edges are a rank's neighbours in one direction.
type Edges struct {
	Ranks   []int
	Weights []int // nil in an unweighted graph
}

// Topology returns the kind of the communicator's topology.
func (c *Comm) Topology() TopologyKind {
	if c.topology == nil {
		return NoTopology
	}
	return c.topology.kind
}

// Neighbors returns the ranks that a neighbourhood collective receives from and sends to, in the
// order of its blocks. In a Cartesian topology both hold, for each dimension, the neighbour below
// and then the one above, with ProcNull beyond an edge. The caller must not change them.
func (c *Comm) Neighbors() (sources, destinations []int, err error) {
	if c.topology == nil {
		return nil, nil, mpierr.Topology.New("the communicator has no topology; make one with MPI_Cart_create or MPI_Dist_graph_create")
	}
	return c.topology.in.Ranks, c.topology.out.Ranks, nil
}

func (c *Comm) needTopology(kind TopologyKind) error {
	if c.Topology() != kind {
		return mpierr.Topology.New("the communicator has no %s topology", topologyNames[kind])
	}
	return nil
}

// firstRanks returns a communicator of the first size ranks, or nil to the others. It sends nothing.
func (c *Comm) firstRanks(size int) *Comm {
	context, g := c.nextContext(), c.local
	if c.Rank() >= size {
		return nil
	}
	if size < g.Size() {
		g = g.derive(g.peers[:size])
	}
	return c.child(g, g, context)
}

// rankAmongFirst returns the rank that this process would have in firstRanks, or Undefined.
func (c *Comm) rankAmongFirst(size int) int {
	if c.Rank() >= size {
		return Undefined
	}
	return c.Rank()
}
