package mpi

import (
	"unsafe"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
)

// Ibarrier starts a Barrier.
func (c *Comm) Ibarrier() (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Barrier})
}

// Ibcast starts a Bcast.
func (c *Comm) Ibcast(b datatype.Buffer, root int) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Bcast, Out: coll.Side{Buffer: b}, Root: root})
}

// Igather starts a Gather.
func (c *Comm) Igather(send, recv datatype.Buffer, root int) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Gather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}, Root: root})
}

// Igatherv starts a Gatherv.
func (c *Comm) Igatherv(send datatype.Buffer, recv Blocks, root int) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Gatherv, In: coll.Side{Buffer: send}, Out: recv.side(), Root: root})
}

// Iscatter starts a Scatter.
func (c *Comm) Iscatter(send, recv datatype.Buffer, root int) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Scatter, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}, Root: root})
}

// Iscatterv starts a Scatterv.
func (c *Comm) Iscatterv(send Blocks, recv datatype.Buffer, root int) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Scatterv, In: send.side(), Out: coll.Side{Buffer: recv}, Root: root})
}

// Iallgather starts an Allgather.
func (c *Comm) Iallgather(send, recv datatype.Buffer) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Allgather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}})
}

// Iallgatherv starts an Allgatherv.
func (c *Comm) Iallgatherv(send datatype.Buffer, recv Blocks) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Allgatherv, In: coll.Side{Buffer: send}, Out: recv.side()})
}

// Ialltoall starts an Alltoall.
func (c *Comm) Ialltoall(send, recv datatype.Buffer) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Alltoall, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}})
}

// Ialltoallv starts an Alltoallv.
func (c *Comm) Ialltoallv(send, recv Blocks) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Alltoallv, In: send.side(), Out: recv.side()})
}

// Ialltoallw starts an Alltoallw.
func (c *Comm) Ialltoallw(send, recv Blocks) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Alltoallw, In: send.side(), Out: recv.side()})
}

// Ireduce starts a Reduce.
func (c *Comm) Ireduce(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op, root int) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Reduce, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op, Root: root})
}

// Iallreduce starts an Allreduce.
func (c *Comm) Iallreduce(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Allreduce, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op})
}

// IreduceScatterBlock starts a ReduceScatterBlock.
func (c *Comm) IreduceScatterBlock(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.ReduceScatterBlock, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op})
}

// IreduceScatter starts a ReduceScatter.
func (c *Comm) IreduceScatter(send, recv unsafe.Pointer, counts []int, t *datatype.Type, op *reduce.Op) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.ReduceScatter, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: sharesOf(recv, counts, t), Op: op})
}

// Iscan starts a Scan.
func (c *Comm) Iscan(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Scan, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op})
}

// Iexscan starts an Exscan.
func (c *Comm) Iexscan(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) (*Request, error) {
	return c.startCollective(&coll.Call{Kind: coll.Exscan, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op})
}
