package datatype

import (
	"math"
	"slices"

	"mpigo/internal/mpierr"
)

// An Order says which index of an array varies fastest in memory.
type Order int

// The orders.
const (
	OrderC       Order = 12 // the last
	OrderFortran Order = 15 // the first
)

// A Distribution says how one dimension of an array is dealt out to processes.
type Distribution int

// The distributions.
const (
	DistributeNone Distribution = 16 + iota
	DistributeBlock
	DistributeCyclic
)

// DefaultBlock asks for a distribution's usual block length. It is not the standard ABI's
// MPI_DISTRIBUTE_DFLT_DARG, which under the other ABIs is a length like any other.
const DefaultBlock = math.MinInt

// Subarray returns the type of a box within an array of old. Its extent is the whole array's.
func Subarray(sizes, subsizes, starts []int, order Order, old *Type) (*Type, error) {
	if len(subsizes) != len(sizes) || len(starts) != len(sizes) {
		return nil, mpierr.Arg.New("there are %d sizes, %d subsizes and %d starts", len(sizes), len(subsizes), len(starts))
	}
	return derive(CombinerSubarray, old, []int{len(sizes)}, sizes, subsizes, starts, []int{int(order)})
}

// Darray returns the type of one rank's share of an array of old that is dealt out, in blocks of
// the given lengths, over a grid of size processes. Its extent is the whole array's.
func Darray(size, rank int, sizes []int, distributions []Distribution, lengths, grid []int, order Order, old *Type) (*Type, error) {
	if n := len(sizes); len(distributions) != n || len(lengths) != n || len(grid) != n {
		return nil, mpierr.Arg.New("there are %d sizes, %d distributions, %d block lengths and %d grid sizes", n, len(distributions), len(lengths), len(grid))
	}
	numbers := append([]int{size, rank, len(sizes)}, sizes...)
	for _, d := range distributions {
		numbers = append(numbers, int(d))
	}
	return derive(CombinerDarray, old, numbers, lengths, grid, []int{int(order)})
}

// A share is the indices taken from one dimension: count blocks of a length, a period apart from
// start on, and then a shorter one of rest.
type share struct{ size, start, count, length, period, rest int }

func (a *assembly) array(shares []share, order Order, old *Type) error {
	switch {
	case len(shares) == 0:
		return mpierr.Dims.New("the array has no dimensions")
	case order == OrderC:
		slices.Reverse(shares)
	case order != OrderFortran:
		return mpierr.Arg.New("%d is not a valid array order", order)
	}
	var inner shape // the dimensions so far
	item := &old.shape
	for i, s := range shares {
		if i > 0 {
			a.finishPart(&inner)
			item = &inner
		}
		a.placeBlocks(item, s.length, a.mul(s.start, item.extent), s.count, a.mul(s.period, item.extent))
		if s.rest > 0 {
			a.place(item, a.mul(s.size-s.rest, item.extent), s.rest)
		}
		a.resize(0, a.mul(s.size, item.extent))
	}
	return nil
}

func (a *assembly) subarray(numbers []int, old *Type) error {
	n := numbers[0]
	shares := make([]share, 0, 4)
	for i := range n {
		size, subsize, start := numbers[1+i], numbers[1+n+i], numbers[1+2*n+i]
		if size <= 0 || subsize < 0 || start < 0 || start > size-subsize {
			return mpierr.Arg.New("in dimension %d, %d items from %d on do not lie within a size of %d", i, subsize, start, size)
		}
		shares = append(shares, share{size: size, start: start, count: 1, length: subsize})
	}
	return a.array(shares, Order(numbers[1+3*n]), old)
}

func (a *assembly) darray(numbers []int, old *Type) error {
	size, rank, n := numbers[0], numbers[1], numbers[2]
	if size <= 0 {
		return mpierr.Arg.New("the number of processes, %d, is not positive", size)
	}
	if rank < 0 || rank >= size {
		return mpierr.Rank.New("rank %d is not among %d processes", rank, size)
	}
	shares, grid, left := make([]share, n), numbers[3+3*n:3+4*n], size
	for i, processes := range grid {
		if processes <= 0 || left%processes != 0 || i == n-1 && left != processes {
			return mpierr.Arg.New("a grid of %v does not have %d processes", grid, size)
		}
		left /= processes
		length, err := blockLength(i, numbers[3+i], Distribution(numbers[3+n+i]), numbers[3+2*n+i], processes)
		if err != nil {
			return err
		}
		shares[i] = cyclicShare(numbers[3+i], length, rank/left%processes, processes)
	}
	return a.array(shares, Order(numbers[3+4*n]), old)
}

// blockLength reduces every distribution to a cyclic one.
func blockLength(dimension, size int, d Distribution, length, processes int) (int, error) {
	even := (size-1)/processes + 1
	switch {
	case size <= 0:
		return 0, mpierr.Arg.New("the size of dimension %d, %d, is not positive", dimension, size)
	case d == DistributeNone:
		return size, nil
	case d != DistributeBlock && d != DistributeCyclic:
		return 0, mpierr.Arg.New("%d is not a valid distribution", d)
	case length == DefaultBlock && d == DistributeBlock:
		return even, nil
	case length == DefaultBlock:
		return 1, nil
	case length <= 0:
		return 0, mpierr.Arg.New("the block length of dimension %d, %d, is not positive", dimension, length)
	case d == DistributeBlock && length < even:
		return 0, mpierr.Arg.New("in dimension %d, %d blocks of %d do not cover %d items", dimension, processes, length, size)
	}
	return min(length, size), nil
}

// cyclicShare returns the share of one process in a block-cyclic distribution.
func cyclicShare(size, length, process, processes int) share {
	s, whole := share{size: size, length: length}, size/length
	if process < whole {
		s.start, s.count = process*length, (whole-1-process)/processes+1
	}
	if s.count > 1 {
		s.period = processes * length
	}
	if whole%processes == process {
		s.rest = size % length
	}
	return s
}
