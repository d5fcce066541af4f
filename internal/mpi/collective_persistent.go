package mpi

import (
	"unsafe"

	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/internal/reduce"
	"mpigo/runtime/info"
)

// BarrierInit returns a persistent Barrier.
func (c *Comm) BarrierInit(hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Barrier}, hints)
}

// BcastInit returns a persistent Bcast.
func (c *Comm) BcastInit(b datatype.Buffer, root int, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Bcast, Out: coll.Side{Buffer: b}, Root: root}, hints)
}

// GatherInit returns a persistent Gather.
func (c *Comm) GatherInit(send, recv datatype.Buffer, root int, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Gather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}, Root: root}, hints)
}

// GathervInit returns a persistent Gatherv.
func (c *Comm) GathervInit(send datatype.Buffer, recv Blocks, root int, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Gatherv, In: coll.Side{Buffer: send}, Out: recv.side(), Root: root}, hints)
}

// ScatterInit returns a persistent Scatter.
func (c *Comm) ScatterInit(send, recv datatype.Buffer, root int, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Scatter, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}, Root: root}, hints)
}

// ScattervInit returns a persistent Scatterv.
func (c *Comm) ScattervInit(send Blocks, recv datatype.Buffer, root int, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Scatterv, In: send.side(), Out: coll.Side{Buffer: recv}, Root: root}, hints)
}

// AllgatherInit returns a persistent Allgather.
func (c *Comm) AllgatherInit(send, recv datatype.Buffer, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Allgather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}}, hints)
}

// AllgathervInit returns a persistent Allgatherv.
func (c *Comm) AllgathervInit(send datatype.Buffer, recv Blocks, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Allgatherv, In: coll.Side{Buffer: send}, Out: recv.side()}, hints)
}

// AlltoallInit returns a persistent Alltoall.
func (c *Comm) AlltoallInit(send, recv datatype.Buffer, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Alltoall, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}}, hints)
}

// AlltoallvInit returns a persistent Alltoallv.
func (c *Comm) AlltoallvInit(send, recv Blocks, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Alltoallv, In: send.side(), Out: recv.side()}, hints)
}

// AlltoallwInit returns a persistent Alltoallw.
func (c *Comm) AlltoallwInit(send, recv Blocks, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Alltoallw, In: send.side(), Out: recv.side()}, hints)
}

// ReduceInit returns a persistent Reduce.
func (c *Comm) ReduceInit(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op, root int, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Reduce, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op, Root: root}, hints)
}

// AllreduceInit returns a persistent Allreduce.
func (c *Comm) AllreduceInit(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Allreduce, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op}, hints)
}

// ReduceScatterBlockInit returns a persistent ReduceScatterBlock.
func (c *Comm) ReduceScatterBlockInit(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.ReduceScatterBlock, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op}, hints)
}

// ReduceScatterInit returns a persistent ReduceScatter.
func (c *Comm) ReduceScatterInit(send, recv unsafe.Pointer, counts []int, t *datatype.Type, op *reduce.Op, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.ReduceScatter, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: sharesOf(recv, counts, t), Op: op}, hints)
}

// ScanInit returns a persistent Scan.
func (c *Comm) ScanInit(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Scan, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op}, hints)
}

// ExscanInit returns a persistent Exscan.
func (c *Comm) ExscanInit(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op, hints *info.Info) (*Request, error) {
	return c.prepareCollective(&coll.Call{Kind: coll.Exscan, In: coll.Side{Buffer: datatype.Buffer{Base: send}}, Out: coll.Side{Buffer: recv}, Op: op}, hints)
}
