package mpi

import (
	"cmp"
	"slices"

	"mpigo/internal/contextid"
	"mpigo/internal/mpierr"
)

// A Grid is a Cartesian arrangement of ranks, in row-major order.
type Grid struct {
	Dims     []int
	Periodic []bool // for each dimension, whether its ends meet
}

// size returns the number of ranks in the grid, which must be no more than room.
func (g Grid) size(room int) (int, error) {
	if len(g.Periodic) != len(g.Dims) {
		return 0, mpierr.Dims.New("the grid has %d dimensions but %d periods", len(g.Dims), len(g.Periodic))
	}
	size := 1
	for i, n := range g.Dims {
		if n <= 0 {
			return 0, mpierr.Dims.New("dimension %d has the length %d; it must be 1 or more", i, n)
		}
		if n > room/size {
			return 0, mpierr.Arg.New("a grid of %v needs more than the communicator's %d processes", g.Dims, room)
		}
		size *= n
	}
	return size, nil
}

func (g Grid) clone() Grid { return Grid{slices.Clone(g.Dims), slices.Clone(g.Periodic)} }

func (g Grid) coords(rank int) []int {
	return g.appendCoords(nil, rank)
}

func (g Grid) appendCoords(coords []int, rank int) []int {
	first := len(coords)
	coords = append(coords, g.Dims...)
	for i := len(coords) - 1; i >= first; i-- {
		coords[i], rank = rank%coords[i], rank/coords[i]
	}
	return coords
}

// wrap returns a coordinate as it lies within a dimension, and whether it does.
func (g Grid) wrap(dimension, coordinate int) (int, bool) {
	n := g.Dims[dimension]
	if uint(coordinate) >= uint(n) && g.Periodic[dimension] {
		coordinate = (coordinate%n + n) % n
	}
	return coordinate, coordinate >= 0 && coordinate < n
}

// step returns the rank at a distance along a dimension, or ProcNull.
func (g Grid) step(rank, dimension, distance int) int {
	stride := 1
	for _, n := range g.Dims[dimension+1:] {
		stride *= n
	}
	from := rank / stride % g.Dims[dimension]
	if to, ok := g.wrap(dimension, from+distance); ok {
		return rank + (to-from)*stride
	}
	return ProcNull
}

func (g Grid) topology(rank int) *topology {
	var around Edges
	for dimension := range g.Dims {
		around.Ranks = append(around.Ranks, g.step(rank, dimension, -1), g.step(rank, dimension, 1))
	}
	return &topology{kind: Cartesian, in: around, out: around, grid: g}
}

// CreateCart returns a communicator of the first ranks, arranged in a grid, or nil to those that
// it has no room for. It is collective, but sends nothing.
func (c *Comm) CreateCart(g Grid) (*Comm, error) {
	size, err := g.size(c.Size())
	if err = cmp.Or(c.needIntra(), err); err != nil {
		return nil, c.refuseSilently(err)
	}
	cart := c.firstRanks(size)
	if cart != nil {
		cart.topology = g.clone().topology(c.Rank())
	}
	return cart, nil
}

// CartMap returns the rank that CreateCart would give this process, or Undefined.
func (c *Comm) CartMap(g Grid) (int, error) {
	size, err := g.size(c.Size())
	return c.rankAmongFirst(size), cmp.Or(c.needIntra(), err)
}

// Grid returns the shape of a Cartesian communicator.
func (c *Comm) Grid() (Grid, error) {
	if err := c.needTopology(Cartesian); err != nil {
		return Grid{}, err
	}
	return c.topology.grid.clone(), nil
}

// CartCoords returns a rank's coordinates.
func (c *Comm) CartCoords(rank int) ([]int, error) { return c.AppendCartCoords([]int{}, rank) }

// AppendCartCoords appends a rank's coordinates to coords.
func (c *Comm) AppendCartCoords(coords []int, rank int) ([]int, error) {
	if err := c.needTopology(Cartesian); err != nil {
		return nil, err
	}
	if err := c.checkOwnRank(rank); err != nil {
		return nil, err
	}
	return c.topology.grid.appendCoords(coords, rank), nil
}

// CartDims returns the number of dimensions of a Cartesian communicator.
func (c *Comm) CartDims() (int, error) {
	if err := c.needTopology(Cartesian); err != nil {
		return 0, err
	}
	return len(c.topology.grid.Dims), nil
}

// CartRank returns the rank at these coordinates, which wrap around in periodic dimensions.
func (c *Comm) CartRank(coords []int) (rank int, err error) {
	if err := c.needOnePerDimension(len(coords)); err != nil {
		return 0, err
	}
	g := c.topology.grid
	for i, n := range g.Dims {
		coordinate, ok := g.wrap(i, coords[i])
		if !ok {
			return 0, mpierr.Arg.New("coordinate %d is %d, outside 0 to %d, and its dimension is not periodic", i, coords[i], n-1)
		}
		rank = rank*n + coordinate
	}
	return rank, nil
}

// CartShift returns the ranks at a distance behind and ahead along a dimension, or ProcNull.
func (c *Comm) CartShift(dimension, distance int) (source, dest int, err error) {
	if err := c.needTopology(Cartesian); err != nil {
		return 0, 0, err
	}
	g := c.topology.grid
	if dimension < 0 || dimension >= len(g.Dims) {
		return 0, 0, mpierr.Dims.New("there is no direction %d in a grid of %d dimensions", dimension, len(g.Dims))
	}
	if distance == 1 {
		around := c.topology.in.Ranks
		return around[2*dimension], around[2*dimension+1], nil
	}
	return g.step(c.Rank(), dimension, -distance), g.step(c.Rank(), dimension, distance), nil
}

// CartSub returns the slice of the grid that holds this process and spans the dimensions to keep.
// It is collective, but sends nothing.
func (c *Comm) CartSub(keep []bool) (*Comm, error) {
	if err := c.needOnePerDimension(len(keep)); err != nil {
		return nil, c.refuseSilently(err)
	}
	whole, slice, ranks := c.topology.grid, Grid{}, []int{0}
	for i, own := range whole.coords(c.Rank()) {
		first, n := own, 1
		if keep[i] {
			first, n = 0, whole.Dims[i]
			slice.Dims, slice.Periodic = append(slice.Dims, n), append(slice.Periodic, whole.Periodic[i])
		}
		finer := make([]int, 0, n*len(ranks))
		for _, rank := range ranks {
			for k := range n {
				finer = append(finer, rank*whole.Dims[i]+first+k)
			}
		}
		ranks = finer
	}
	g := c.local.pick(ranks)
	sub := c.child(g, g, contextid.Derive(c.nextContext(), uint64(ranks[0])))
	sub.topology = slice.topology(g.rank)
	return sub, nil
}

func (c *Comm) needOnePerDimension(values int) error {
	if err := c.needTopology(Cartesian); err != nil {
		return err
	}
	if dims := len(c.topology.grid.Dims); values != dims {
		return mpierr.Dims.New("%d values were given for a grid of %d dimensions", values, dims)
	}
	return nil
}

func (c *Comm) checkOwnRank(rank int) error {
	if rank < 0 || rank >= c.Size() {
		return mpierr.Rank.New("rank %d is not among the communicator's ranks, 0 to %d", rank, c.Size()-1)
	}
	return nil
}
