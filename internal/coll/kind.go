package coll

import "strings"

// A Kind is one of the standard's collective operations.
type Kind uint8

// The kinds.
const (
	Barrier Kind = iota + 1
	Bcast
	Gather
	Gatherv
	Scatter
	Scatterv
	Allgather
	Allgatherv
	Alltoall
	Alltoallv
	Alltoallw
	Reduce
	Allreduce
	ReduceScatterBlock
	ReduceScatter
	Scan
	Exscan
	NeighborAllgather
	NeighborAllgatherv
	NeighborAlltoall
	NeighborAlltoallv
	NeighborAlltoallw
	kinds
)

var kindNames = [kinds]string{"",
	"barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv",
	"alltoall", "alltoallv", "alltoallw", "reduce", "allreduce", "reduce_scatter_block", "reduce_scatter",
	"scan", "exscan", "neighbor_allgather", "neighbor_allgatherv", "neighbor_alltoall",
	"neighbor_alltoallv", "neighbor_alltoallw",
}

func (k Kind) rooted() bool   { return Bcast <= k && k <= Scatterv || k == Reduce }
func (k Kind) allToAll() bool { return Allgather <= k && k <= Alltoallw }
func (k Kind) reduces() bool  { return Reduce <= k && k <= Exscan }

// A Mode says how a collective is called.
type Mode uint8

// The modes.
const (
	Blocking Mode = iota
	Nonblocking
	Persistent
)

// Procedure returns the C name of the kind in a mode, such as "MPI_Ibcast".
func (k Kind) Procedure(m Mode) string {
	if k == 0 || k >= kinds {
		return "an unknown collective"
	}
	name := kindNames[k]
	switch m {
	case Nonblocking:
		name = "i" + name
	case Persistent:
		name += "_init"
	}
	return "MPI_" + strings.ToUpper(name[:1]) + name[1:]
}
