package bind

import (
	"slices"

	"mpigo/capi/abi"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// dimensions refuses a negative number of dimensions, and returns any other.
func dimensions(ndims int) int {
	if ndims < 0 {
		refuse(mpierr.Dims, "ndims is %d; it cannot be negative", ndims)
	}
	return ndims
}

// gridOf refuses a communicator that is not Cartesian.
func gridOf(comm *mpi.Comm) mpi.Grid { return orRefuse(comm.Grid()) }

func gridDims(comm *mpi.Comm) int { return orRefuse(comm.CartDims()) }

// roomForGrid refuses arrays that are too short for one value a dimension, and returns how many they get.
func roomForGrid(comm *mpi.Comm, maxdims int) int {
	ndims := gridDims(comm)
	if maxdims < ndims {
		refuse(mpierr.Arg, "maxdims is %d, but the grid has %d dimensions", maxdims, ndims)
	}
	return ndims
}

// edgeCount returns the length of the edges that go with a graph's index.
func edgeCount(index []int) int {
	if len(index) == 0 {
		return 0
	}
	return notNegative(index[len(index)-1], "the last index")
}

// totalDegree returns the number of edges that go with a distributed graph's degrees.
func totalDegree(degrees []int) (total int) {
	for _, degree := range degrees {
		total += notNegative(degree, "a degree")
	}
	return total
}

// edgeSources returns the source of each edge.
func edgeSources(sources, degrees []int) (each []int) {
	for i, source := range sources {
		each = append(each, slices.Repeat([]int{source}, degrees[i])...)
	}
	return each
}

// loadEdges adds their weights to some neighbours.
func (l *Library) loadEdges(ranks []int, weights word, name string) mpi.Edges {
	if !l.isWeighted(weights, name, len(ranks)) {
		return mpi.Edges{Ranks: ranks}
	}
	return mpi.Edges{Ranks: ranks, Weights: loadInts(weights, name, len(ranks))}
}

func (l *Library) isWeighted(weights word, name string, edges int) bool {
	if edges > 0 && weights == l.sentinel(abi.WeightsEmpty) {
		refuse(mpierr.Arg, "%s is MPI_WEIGHTS_EMPTY, but there are %d edges", name, edges)
	}
	return weights != l.sentinel(abi.Unweighted)
}

// storeWeights stores as many weights as there is room for, if there are any and they are wanted.
func (l *Library) storeWeights(address word, name string, room int, edges mpi.Edges) {
	if n := min(room, len(edges.Weights)); l.isWeighted(address, name, n) {
		storeArray(address, checkArray(address, name, n), 4, edges.Weights, narrow)
	}
}
