package mpi

import (
	"unsafe"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// Barrier returns when every rank has called it.
func (c *Comm) Barrier() error {
	return c.collectives().Barrier()
}

// Bcast copies root's buffer to every rank's.
func (c *Comm) Bcast(b datatype.Buffer, root int) error {
	return c.collectives().Bcast(b, root)
}

// Gather puts each rank's send into its block of root's recv, whose Count is that of one block.
func (c *Comm) Gather(send, recv datatype.Buffer, root int) error {
	return c.collectives().Move(coll.Gather, send, recv, root)
}

// Gatherv is Gather with blocks of any size and place.
func (c *Comm) Gatherv(send datatype.Buffer, recv Blocks, root int) error {
	return c.RunVaried(coll.Gatherv, nil, &recv, send, root)
}

// Scatter gives each rank its block of root's send, whose Count is that of one block.
func (c *Comm) Scatter(send, recv datatype.Buffer, root int) error {
	return c.collectives().Move(coll.Scatter, send, recv, root)
}

// Scatterv is Scatter with blocks of any size and place.
func (c *Comm) Scatterv(send Blocks, recv datatype.Buffer, root int) error {
	return c.RunVaried(coll.Scatterv, &send, nil, recv, root)
}

// Allgather puts each rank's send into its block of every recv, whose Count is that of one block.
func (c *Comm) Allgather(send, recv datatype.Buffer) error {
	return c.collectives().Move(coll.Allgather, send, recv, 0)
}

// Allgatherv is Allgather with blocks of any size and place.
func (c *Comm) Allgatherv(send datatype.Buffer, recv Blocks) error {
	return c.RunVaried(coll.Allgatherv, nil, &recv, send, 0)
}

// Alltoall makes block j of rank i's send block i of rank j's recv. Each Count is that of one block.
func (c *Comm) Alltoall(send, recv datatype.Buffer) error {
	return c.collectives().Move(coll.Alltoall, send, recv, 0)
}

// Alltoallv is Alltoall with blocks of any size and place.
func (c *Comm) Alltoallv(send, recv Blocks) error {
	return c.RunVaried(coll.Alltoallv, &send, &recv, datatype.Buffer{}, 0)
}

// Alltoallw is Alltoallv with a datatype for each block.
func (c *Comm) Alltoallw(send, recv Blocks) error {
	return c.RunVaried(coll.Alltoallw, &send, &recv, datatype.Buffer{}, 0)
}

// Reduce combines all ranks' send buffers, item by item, into root's recv.
// Every rank gives recv's Count and Type.
func (c *Comm) Reduce(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op, root int) error {
	return c.collectives().Reduce(coll.Reduce, send, recv, op, root)
}

// Allreduce combines all ranks' send buffers, item by item, into every recv.
func (c *Comm) Allreduce(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) error {
	return c.collectives().Reduce(coll.Allreduce, send, recv, op, 0)
}

// ReduceScatterBlock combines send buffers of one recv for each rank, and gives each rank its block of the result.
func (c *Comm) ReduceScatterBlock(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) error {
	return c.collectives().Run(&coll.Call{Kind: coll.ReduceScatterBlock, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op})
}

// ReduceScatter is ReduceScatterBlock with counts[i] items for rank i.
func (c *Comm) ReduceScatter(send, recv unsafe.Pointer, counts []int, t *datatype.Type, op *reduce.Op) error {
	return c.collectives().Run(&coll.Call{Kind: coll.ReduceScatter, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: sharesOf(recv, counts, t), Op: op})
}

// Scan gives each rank the combination of the send buffers up to its own.
func (c *Comm) Scan(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) error {
	return c.collectives().Reduce(coll.Scan, send, recv, op, 0)
}

// Exscan gives each rank the combination of the send buffers before its own. Rank 0's recv is left alone.
func (c *Comm) Exscan(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Exscan, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op})
}

// RunVaried makes any v or w form, in which single stands for the side that is nil. It takes pointers because
// a copy of Blocks would wait for all earlier stores, also those that the last call made to shared memory.
func (c *Comm) RunVaried(k coll.Kind, send, recv *Blocks, single datatype.Buffer, root int) error {
	call := coll.Call{Kind: k, Root: root}
	send.writeTo(&call.In, single)
	recv.writeTo(&call.Out, single)
	return c.collectives().Run(&call)
}
