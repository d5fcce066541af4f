package mpi

import (
	"cmp"
	"slices"

	"mpigo/internal/mpierr"
)

// A graph lists every node's neighbours in edges; index holds where each node's end.
type graph struct{ index, edges []int }

func (g graph) check(room int) error {
	nodes, end := len(g.index), 0
	if nodes > room {
		return mpierr.Arg.New("a graph of %d nodes needs more than the communicator's %d processes", nodes, room)
	}
	for node, next := range g.index {
		if next < end {
			return mpierr.Arg.New("index[%d] is %d, less than the %d edges before it", node, next, end)
		}
		end = next
	}
	if end != len(g.edges) {
		return mpierr.Arg.New("the index counts %d edges, but there are %d", end, len(g.edges))
	}
	if i := slices.IndexFunc(g.edges, func(node int) bool { return node < 0 || node >= nodes }); i >= 0 {
		return mpierr.Topology.New("edges[%d] is %d, which is not among the graph's nodes, 0 to %d", i, g.edges[i], nodes-1)
	}
	return nil
}

func (g graph) neighbors(node int) []int {
	if node == 0 {
		return g.edges[:g.index[0]]
	}
	return g.edges[g.index[node-1]:g.index[node]]
}

// CreateGraph returns a communicator of the first len(index) ranks, or nil to the others. The
// neighbours of rank i are edges[index[i-1]:index[i]]. It is collective, but sends nothing.
func (c *Comm) CreateGraph(index, edges []int) (*Comm, error) {
	g := graph{slices.Clone(index), slices.Clone(edges)}
	if err := cmp.Or(c.needIntra(), g.check(c.Size())); err != nil {
		return nil, c.refuseSilently(err)
	}
	created := c.firstRanks(len(index))
	if created != nil {
		around := Edges{Ranks: g.neighbors(c.Rank())}
		created.topology = &topology{kind: Graph, in: around, out: around, graph: g}
	}
	return created, nil
}

// GraphMap returns the rank that CreateGraph would give this process, or Undefined.
func (c *Comm) GraphMap(index, edges []int) (int, error) {
	return c.rankAmongFirst(len(index)), cmp.Or(c.needIntra(), graph{index, edges}.check(c.Size()))
}

// Graph returns what CreateGraph was given. The caller must not change it.
func (c *Comm) Graph() (index, edges []int, err error) {
	if err := c.needTopology(Graph); err != nil {
		return nil, nil, err
	}
	return c.topology.graph.index, c.topology.graph.edges, nil
}

// GraphNeighbors returns any rank's neighbours. The caller must not change them.
func (c *Comm) GraphNeighbors(rank int) ([]int, error) {
	if err := cmp.Or(c.needTopology(Graph), c.checkOwnRank(rank)); err != nil {
		return nil, err
	}
	return c.topology.graph.neighbors(rank), nil
}
