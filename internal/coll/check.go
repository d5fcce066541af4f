package coll

import (
	"errors"
	"fmt"
	"math"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
)

// check refuses bad arguments. It leaves the call with both sides valid: one that is not
// significant is empty, and one that is in place points into the other.
func (t *Team) check(c *Call) error {
	if c.Kind.rooted() {
		if err := t.checkRoot(c.Root); err != nil {
			return err
		}
	}
	if c.Kind == Barrier || c.Root == NoRank {
		c.In.Buffer, c.Out.Buffer = nothing, nothing
		return nil
	}
	switch c.Kind {
	case Bcast:
		if err := c.Out.check("broadcast", 1, false); err != nil {
			return err
		}
		c.In.Buffer, c.bytes = c.Out.Buffer, c.Out.Size()
		return nil
	case Gather, Gatherv:
		return t.checkRooted(c, &c.Out, &c.In, "receive", "send")
	case Scatter, Scatterv:
		return t.checkRooted(c, &c.In, &c.Out, "send", "receive")
	case Allgather, Allgatherv:
		return t.checkAllgather(c)
	case Alltoall, Alltoallv, Alltoallw:
		return t.checkAlltoall(c)
	case Reduce, Allreduce, ReduceScatterBlock, ReduceScatter, Scan, Exscan:
		return t.checkReduction(c)
	}
	return t.checkNeighbors(c)
}

func (t *Team) checkRoot(root int) error {
	switch {
	case uint(root) < uint(t.peers), t.remote != nil && (root == NoRank || root == ThisRank):
		return nil
	case t.remote != nil:
		return mpierr.Root.New("root %d is not MPI_ROOT, MPI_PROC_NULL or a rank of the remote group, 0 to %d", root, t.peers-1)
	}
	return mpierr.Root.New("root %d is not among the communicator's ranks, 0 to %d", root, t.peers-1)
}

func (t *Team) isRoot(c *Call) bool {
	return c.Root == ThisRank || t.remote == nil && c.Root == t.rank
}

// checkRooted checks a gather or a scatter: row is the root's side, and own the one of a single block.
func (t *Team) checkRooted(c *Call, row, own *Side, rowRole, ownRole string) error {
	varied := c.Kind == Gatherv || c.Kind == Scatterv
	var err error
	switch {
	case !t.isRoot(c):
		row.set(nothing)
		err = own.check(ownRole, 1, false)
	case t.remote != nil:
		own.set(nothing)
		err = row.check(rowRole, t.peers, varied)
	default:
		if err = row.check(rowRole, t.peers, varied); err == nil {
			err = t.checkOwnBlock(c, row, own, ownRole)
		}
	}
	if err == nil && !varied {
		c.bytes = own.Size()
		if t.isRoot(c) {
			c.bytes = row.Size()
		}
	}
	return err
}

// checkOwnBlock checks the side that holds this rank's block of row, or is in place there.
func (t *Team) checkOwnBlock(c *Call, row, own *Side, role string) error {
	if t.remote != nil {
		return own.check(role, 1, false)
	}
	block := row.blocks(t.rank, 1)
	c.inPlace = own.Base == InPlace
	if c.inPlace {
		own.set(block)
		return nil
	}
	if err := own.check(role, 1, false); err != nil {
		return err
	}
	return checkDistinct(own.Buffer, block)
}

func (t *Team) checkAllgather(c *Call) error {
	if err := c.Out.check("receive", t.peers, c.Kind == Allgatherv); err != nil {
		return err
	}
	c.bytes = c.Out.Size()
	if c.Kind == Allgatherv {
		c.bytes = sum(c.Out.Counts) * c.Out.Type.Size()
	}
	return t.checkOwnBlock(c, &c.Out, &c.In, "send")
}

func (t *Team) checkAlltoall(c *Call) error {
	varied := c.Kind != Alltoall
	if err := c.Out.check("receive", t.peers, varied); err != nil {
		return err
	}
	if !varied {
		c.bytes = c.Out.Size()
	}
	c.inPlace = c.In.Base == InPlace && t.remote == nil
	if c.inPlace {
		c.In = c.Out
		return nil
	}
	if err := c.In.check("send", t.peers, varied); err != nil || t.remote != nil {
		return err
	}
	return checkDistinct(c.In.blocks(t.rank, 1), c.Out.blocks(t.rank, 1))
}

func (t *Team) checkReduction(c *Call) error {
	if t.remote != nil && c.Kind >= Scan {
		return mpierr.Comm.New("a scan is not defined on an intercommunicator")
	}
	count, err := t.countOperands(c)
	if err != nil {
		return err
	}
	c.In.Count, c.In.Type = count, c.Out.Type
	receives := c.Kind != Reduce || t.isRoot(c)
	c.inPlace = c.In.Base == InPlace && receives && t.remote == nil
	if c.inPlace {
		c.In.Base = c.Out.Base
	} else if c.Kind == Exscan && t.rank == 0 {
		receives = false
	}
	if receives {
		if err := c.Out.check("receive", 1, false); err != nil {
			return err
		}
	}
	if c.Root == ThisRank {
		c.In.Buffer = c.Out.Buffer
	} else if err := c.In.check("send", 1, false); err != nil {
		return err
	}
	// All ranks of an exclusive scan refuse the same buffer twice, or rank 0 would go on alone.
	if (receives || c.Kind == Exscan) && !c.inPlace && c.Root != ThisRank {
		if err := checkDistinct(c.In.Buffer, c.Out.Buffer); err != nil {
			return err
		}
	}
	if !receives {
		c.Out.Base, c.Out.Count = nil, 0
	}
	c.bytes = c.In.Size()
	if c.Op == nil {
		return mpierr.Op.New("the operation is null, freed or not an operation")
	}
	if c.Op == reduce.Replace || c.Op == reduce.NoOp {
		return mpierr.Op.New("%s serves one-sided accumulates only", c.Op)
	}
	return c.Op.Check(c.In.Type)
}

// countOperands returns how many items each rank brings to a reduction.
func (t *Team) countOperands(c *Call) (int, error) {
	switch c.Kind {
	case ReduceScatterBlock:
		if c.Out.Count > math.MaxInt/t.size {
			return 0, mpierr.Count.New("%d blocks of %d items are more than memory can hold", t.size, c.Out.Count)
		}
		return c.Out.Count * t.size, nil
	case ReduceScatter:
		if len(c.Out.Counts) != t.size {
			return 0, mpierr.Arg.New("there are %d receive counts for %d ranks", len(c.Out.Counts), t.size)
		}
		total := 0
		for i, count := range c.Out.Counts {
			total += count
			if count < 0 || total < 0 {
				return 0, mpierr.Count.New("receive count %d, for rank %d, is negative or too large", count, i)
			}
		}
		c.Out.Count = c.Out.Counts[t.rank]
		return total, nil
	}
	return c.Out.Count, nil
}

func (t *Team) checkNeighbors(c *Call) error {
	in, out := len(t.Neighbors.Destinations), len(t.Neighbors.Sources)
	if c.Kind <= NeighborAllgatherv {
		in = 1
	}
	if err := c.In.check("send", in, c.Kind >= NeighborAlltoallv); err != nil {
		return err
	}
	return c.Out.check("receive", out, c.Kind != NeighborAllgather && c.Kind != NeighborAlltoall)
}

// check checks a side of this many blocks.
func (s *Side) check(role string, blocks int, varied bool) error {
	if s.Base != InPlace && !varied && blocks > 0 {
		return s.Check()
	}
	return s.checkClosely(role, blocks)
}

func (s *Side) checkClosely(role string, blocks int) error {
	switch {
	case s.Base == InPlace:
		return mpierr.Buffer.New("the %s buffer cannot be MPI_IN_PLACE here", role)
	case blocks == 0:
		s.set(nothing)
		return nil
	case len(s.Counts) != blocks || len(s.Displs) != blocks || s.Types != nil && len(s.Types) != blocks:
		return mpierr.Arg.New("the %s side needs a count and a displacement for each of %d blocks", role, blocks)
	}
	s.Count, s.varied = 0, true
	if s.Types != nil {
		s.Type = datatype.Byte
	} else if err := s.Check(); err != nil {
		return err
	}
	for i, count := range s.Counts {
		if count == 0 {
			continue
		}
		block := datatype.Buffer{Base: s.Base, Count: count, Type: s.Type}
		if s.Types != nil {
			block = s.blocks(i, 1)
		}
		if err := block.Check(); err != nil {
			return fmt.Errorf("%s block %d: %w", role, i, err)
		}
	}
	return nil
}

var errSameBuffer = errors.New("the send and receive buffers are the same memory; pass MPI_IN_PLACE for that")

func checkDistinct(a, b datatype.Buffer) error {
	if a.Base == b.Base && a.Type == b.Type && a.Size() > 0 && b.Count > 0 {
		return mpierr.Buffer.New("%w", errSameBuffer)
	}
	return nil
}

// checkOwnSizes finds a rank that disagrees with itself. Its peers have made the call all the
// same, so this is treated as a mismatch rather than a bad argument.
func (t *Team) checkOwnSizes(c *Call) error {
	if c.Kind < Gather || c.Kind > Alltoallw || t.remote != nil || c.Kind.rooted() && c.Root != t.rank {
		return nil
	}
	in, out := t.rank, t.rank
	switch c.Kind {
	case Gather, Gatherv, Allgather, Allgatherv:
		in = 0
	case Scatter, Scatterv:
		out = 0
	}
	if sent, expected := c.In.blocks(in, 1).Size(), c.Out.blocks(out, 1).Size(); !c.Kind.fits(sent, expected) {
		return sizeMismatch(c.Kind.Procedure(Blocking), t.rank, sent, t.rank, expected)
	}
	return nil
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}
