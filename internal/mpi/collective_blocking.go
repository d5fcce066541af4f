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
	return c.collectives().Run(&coll.Call{Kind: coll.Gather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}, Root: root})
}

// Gatherv is Gather with blocks of any size and place.
func (c *Comm) Gatherv(send datatype.Buffer, recv Blocks, root int) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Gatherv, In: coll.Side{Buffer: send}, Out: recv.side(), Root: root})
}

// Scatter gives each rank its block of root's send, whose Count is that of one block.
func (c *Comm) Scatter(send, recv datatype.Buffer, root int) error {
	return c.collectives().Scatter(send, recv, root)
}

// Scatterv is Scatter with blocks of any size and place.
func (c *Comm) Scatterv(send Blocks, recv datatype.Buffer, root int) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Scatterv, In: send.side(), Out: coll.Side{Buffer: recv}, Root: root})
}

// Allgather puts each rank's send into its block of every recv, whose Count is that of one block.
func (c *Comm) Allgather(send, recv datatype.Buffer) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Allgather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}})
}

// Allgatherv is Allgather with blocks of any size and place.
func (c *Comm) Allgatherv(send datatype.Buffer, recv Blocks) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Allgatherv, In: coll.Side{Buffer: send}, Out: recv.side()})
}

// Alltoall makes block j of rank i's send block i of rank j's recv. Each Count is that of one block.
func (c *Comm) Alltoall(send, recv datatype.Buffer) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Alltoall, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}})
}

// Alltoallv is Alltoall with blocks of any size and place.
func (c *Comm) Alltoallv(send, recv Blocks) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Alltoallv, In: send.side(), Out: recv.side()})
}

// Alltoallw is Alltoallv with a datatype for each block.
func (c *Comm) Alltoallw(send, recv Blocks) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Alltoallw, In: send.side(), Out: recv.side()})
}

// Reduce combines all ranks' send buffers, item by item, into root's recv.
// Every rank gives recv's Count and Type.
func (c *Comm) Reduce(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op, root int) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Reduce, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op, Root: root})
}

// Allreduce combines all ranks' send buffers, item by item, into every recv.
func (c *Comm) Allreduce(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) error {
	return c.collectives().Allreduce(send, recv, op)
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
	return c.collectives().Run(&coll.Call{Kind: coll.Scan, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op})
}

// Exscan gives each rank the combination of the send buffers before its own. Rank 0's recv is left alone.
func (c *Comm) Exscan(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) error {
	return c.collectives().Run(&coll.Call{Kind: coll.Exscan, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op})
}
