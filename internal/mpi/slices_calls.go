package mpi

import (
	"cmp"
	"runtime"
	"slices"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
)

// This file turns slices into collective calls. Package coll trusts its counts, as C's must be
// trusted, so every length is checked here.

func (c *Comm) runChecked(call coll.Call, err error) error {
	if err != nil {
		return c.collectives().Refuse(call.Kind, coll.Blocking, err)
	}
	in, out := call.In.Base, call.Out.Base
	err = c.collectives().Run(&call)
	runtime.KeepAlive(in) // other ranks may know these by their addresses alone
	runtime.KeepAlive(out)
	return err
}

func (c *Comm) startChecked(call coll.Call, err error) (*Request, error) {
	if err != nil {
		return nil, c.collectives().Refuse(call.Kind, coll.Nonblocking, err)
	}
	return c.startCollective(&call)
}

func (c *Comm) isRoot(root int) bool { return root == Root || !c.IsInter() && root == c.Rank() }

func sideOf[T any](values []T) (coll.Side, error) {
	b, err := BufferOf(values)
	return coll.Side{Buffer: b}, err
}

// rowOf describes a slice that holds one part for each rank, end to end.
func rowOf[T any](c *Comm, kind coll.Kind, role string, values []T, counts []int) (coll.Side, error) {
	row, err := sideOf(values)
	ranks := c.remote.Size()
	switch {
	case err != nil:
	case kind == coll.Gatherv || kind == coll.Scatterv || kind == coll.Allgatherv || kind == coll.Alltoallv:
		row.Counts = counts
		row.Displs, err = startsOf(role, counts, ranks, len(values))
	case len(values)%ranks != 0:
		err = mpierr.Count.New("%s has %d values, which is no equal part for each of %d ranks", role, len(values), ranks)
	default:
		row.Count /= ranks
	}
	return row, err
}

// startsOf returns where each part of a slice of this length starts.
func startsOf(role string, counts []int, ranks, length int) ([]int, error) {
	if len(counts) != ranks {
		return nil, mpierr.Arg.New("there are %d counts for %d ranks", len(counts), ranks)
	}
	starts, next := make([]int, ranks), 0
	for rank, count := range counts {
		if count < 0 || count > length-next {
			return nil, mpierr.Count.New("%s has %d values, so rank %d's part cannot be %d from index %d", role, length, rank, count, next)
		}
		starts[rank], next = next, next+count
	}
	return starts, nil
}

// partOf returns a rank's part of the values that row describes.
func partOf[T any](values []T, row coll.Side, rank int) []T {
	if row.Counts != nil {
		return values[row.Displs[rank]:][:row.Counts[rank]]
	}
	return values[rank*row.Count:][:row.Count]
}

// pairedSide describes own, which is as long as the part of whole that it is copied to or from,
// and is either that very part or apart from whole.
func pairedSide[T any](c *Comm, role string, own, part, whole []T) (coll.Side, error) {
	if !c.IsInter() && len(own) != len(part) {
		return coll.Side{}, mpierr.Count.New("%s has %d values, but the other slice calls for %d", role, len(own), len(part))
	}
	return sharedSide(c, own, part, whole)
}

func sharedSide[T any](c *Comm, own, part, whole []T) (coll.Side, error) {
	switch {
	case !overlap(own, whole):
		return sideOf(own)
	case !c.IsInter() && len(part) > 0 && &own[0] == &part[0]:
		return coll.Side{Buffer: datatype.Buffer{Base: InPlace}}, nil
	}
	return coll.Side{}, mpierr.Buffer.New("send and recv overlap, and not so that the call can work in place")
}

// rowAndOwn describes the two sides of a gather or a scatter, on a rank that has the row or not.
func rowAndOwn[T any](c *Comm, kind coll.Kind, hasRow bool, rowRole, ownRole string, whole, own []T, counts []int) (row, side coll.Side, err error) {
	if !hasRow {
		side, err = sideOf(own)
		return row, side, err
	}
	row, err = rowOf(c, kind, rowRole, whole, counts)
	if err != nil {
		return row, side, err
	}
	var part []T
	if !c.IsInter() {
		part = partOf(whole, row, c.Rank())
	}
	side, err = pairedSide(c, ownRole, own, part, whole)
	return row, side, err
}

func bcastOf[T any](values []T, root int) (coll.Call, error) {
	out, err := sideOf(values)
	return coll.Call{Kind: coll.Bcast, Numbers: numbersOf[T](), Out: out, Root: root}, err
}

func gatherOf[T any](c *Comm, kind coll.Kind, send, recv []T, counts []int, root int) (coll.Call, error) {
	out, in, err := rowAndOwn(c, kind, c.isRoot(root), "recv", "send", recv, send, counts)
	return coll.Call{Kind: kind, Numbers: numbersOf[T](), In: in, Out: out, Root: root}, err
}

func scatterOf[T any](c *Comm, kind coll.Kind, send, recv []T, counts []int, root int) (coll.Call, error) {
	in, out, err := rowAndOwn(c, kind, c.isRoot(root), "send", "recv", send, recv, counts)
	return coll.Call{Kind: kind, Numbers: numbersOf[T](), In: in, Out: out, Root: root}, err
}

func allgatherOf[T any](c *Comm, kind coll.Kind, send, recv []T, counts []int) (coll.Call, error) {
	out, in, err := rowAndOwn(c, kind, true, "recv", "send", recv, send, counts)
	return coll.Call{Kind: kind, Numbers: numbersOf[T](), In: in, Out: out}, err
}

func alltoallOf[T any](c *Comm, kind coll.Kind, send []T, sendCounts []int, recv []T, recvCounts []int) (coll.Call, error) {
	if overlap(send, recv) && (kind == coll.Alltoallv || len(send) != len(recv) || &send[0] != &recv[0] || c.IsInter()) {
		send = slices.Clone(send)
	}
	in, sendErr := rowOf(c, kind, "send", send, sendCounts)
	out, recvErr := rowOf(c, kind, "recv", recv, recvCounts)
	if overlap(send, recv) {
		in = coll.Side{Buffer: datatype.Buffer{Base: InPlace}}
	}
	return coll.Call{Kind: kind, Numbers: numbersOf[T](), In: in, Out: out}, cmp.Or(sendErr, recvErr)
}

// operandsFor lets a predefined operation see an array, or a struct of one sort of number, as its numbers.
func operandsFor(op *reduce.Op, s coll.Side) coll.Side {
	t := s.Type
	if op == nil || !op.Predefined() || t == nil || t.Predefined() || t.Element() == nil || !t.Dense() {
		return s
	}
	each := t.Size() / t.Element().Size()
	s.Type, s.Count, s.Counts = t.Element(), s.Count*each, slices.Clone(s.Counts)
	for i := range s.Counts {
		s.Counts[i] *= each
	}
	return s
}

func reductionOf[T any](c *Comm, kind coll.Kind, send, recv []T, op *reduce.Op) (coll.Call, error) {
	if len(send) != len(recv) {
		return coll.Call{Kind: kind}, mpierr.Count.New("send has %d values but recv has %d", len(send), len(recv))
	}
	in, sendErr := sharedSide(c, send, recv, recv)
	out, recvErr := sideOf(recv)
	op, opErr := fieldwise[T](op)
	return coll.Call{Kind: kind, Numbers: numbersOf[T](), In: in, Out: operandsFor(op, out), Op: op}, cmp.Or(recvErr, sendErr, opErr)
}

func reduceOf[T any](c *Comm, send, recv []T, op *reduce.Op, root int) (call coll.Call, err error) {
	switch {
	case root == Root:
		call.Out, err = sideOf(recv)
	case c.isRoot(root):
		call, err = reductionOf(c, coll.Reduce, send, recv, op)
	default:
		call.In, err = sideOf(send)
		call.Out.Count, call.Out.Type = call.In.Count, call.In.Type
	}
	op, opErr := fieldwise[T](op)
	call.Kind, call.Out, call.Op, call.Root = coll.Reduce, operandsFor(op, call.Out), op, root
	call.Numbers = numbersOf[T]()
	return call, cmp.Or(err, opErr)
}

func reduceScatterOf[T any](c *Comm, send, recv []T, counts []int, op *reduce.Op) (coll.Call, error) {
	if _, err := startsOf("send", counts, c.Size(), len(send)); err != nil {
		return coll.Call{Kind: coll.ReduceScatter}, err
	}
	if len(recv) < counts[c.Rank()] {
		return coll.Call{Kind: coll.ReduceScatter}, mpierr.Count.New("recv has %d values, but this rank's count is %d", len(recv), counts[c.Rank()])
	}
	in, sendErr := sharedSide(c, send, recv, recv)
	out, recvErr := BufferOf(recv)
	op, opErr := fieldwise[T](op)
	return coll.Call{Kind: coll.ReduceScatter, Numbers: numbersOf[T](), In: in, Out: operandsFor(op, sharesOf(out.Base, counts, out.Type)), Op: op}, cmp.Or(recvErr, sendErr, opErr)
}
