package mpi

import (
	"mpigo/internal/coll"
	"mpigo/internal/datatype"
	"mpigo/runtime/info"
)

// NeighborAllgather sends one buffer to all destinations, and receives a block from each source.
func (c *Comm) NeighborAllgather(send, recv datatype.Buffer) error {
	return c.runAmongNeighbors(&coll.Call{Kind: coll.NeighborAllgather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}})
}

// NeighborAllgatherv is NeighborAllgather with blocks of any size and place.
func (c *Comm) NeighborAllgatherv(send datatype.Buffer, recv Blocks) error {
	return c.runAmongNeighbors(&coll.Call{Kind: coll.NeighborAllgatherv, In: coll.Side{Buffer: send}, Out: recv.side()})
}

// NeighborAlltoall sends a block to each destination, and receives one from each source.
func (c *Comm) NeighborAlltoall(send, recv datatype.Buffer) error {
	return c.runAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoall, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}})
}

// NeighborAlltoallv is NeighborAlltoall with blocks of any size and place.
func (c *Comm) NeighborAlltoallv(send, recv Blocks) error {
	return c.runAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoallv, In: send.side(), Out: recv.side()})
}

// NeighborAlltoallw is NeighborAlltoallv with a datatype for each block.
func (c *Comm) NeighborAlltoallw(send, recv Blocks) error {
	return c.runAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoallw, In: send.side(), Out: recv.side()})
}

// IneighborAllgather starts a NeighborAllgather.
func (c *Comm) IneighborAllgather(send, recv datatype.Buffer) (*Request, error) {
	return c.startAmongNeighbors(&coll.Call{Kind: coll.NeighborAllgather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}})
}

// IneighborAllgatherv starts a NeighborAllgatherv.
func (c *Comm) IneighborAllgatherv(send datatype.Buffer, recv Blocks) (*Request, error) {
	return c.startAmongNeighbors(&coll.Call{Kind: coll.NeighborAllgatherv, In: coll.Side{Buffer: send}, Out: recv.side()})
}

// IneighborAlltoall starts a NeighborAlltoall.
func (c *Comm) IneighborAlltoall(send, recv datatype.Buffer) (*Request, error) {
	return c.startAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoall, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}})
}

// IneighborAlltoallv starts a NeighborAlltoallv.
func (c *Comm) IneighborAlltoallv(send, recv Blocks) (*Request, error) {
	return c.startAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoallv, In: send.side(), Out: recv.side()})
}

// IneighborAlltoallw starts a NeighborAlltoallw.
func (c *Comm) IneighborAlltoallw(send, recv Blocks) (*Request, error) {
	return c.startAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoallw, In: send.side(), Out: recv.side()})
}

// NeighborAllgatherInit returns a persistent NeighborAllgather.
func (c *Comm) NeighborAllgatherInit(send, recv datatype.Buffer, hints *info.Info) (*Request, error) {
	return c.prepareAmongNeighbors(&coll.Call{Kind: coll.NeighborAllgather, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}}, hints)
}

// NeighborAllgathervInit returns a persistent NeighborAllgatherv.
func (c *Comm) NeighborAllgathervInit(send datatype.Buffer, recv Blocks, hints *info.Info) (*Request, error) {
	return c.prepareAmongNeighbors(&coll.Call{Kind: coll.NeighborAllgatherv, In: coll.Side{Buffer: send}, Out: recv.side()}, hints)
}

// NeighborAlltoallInit returns a persistent NeighborAlltoall.
func (c *Comm) NeighborAlltoallInit(send, recv datatype.Buffer, hints *info.Info) (*Request, error) {
	return c.prepareAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoall, In: coll.Side{Buffer: send}, Out: coll.Side{Buffer: recv}}, hints)
}

// NeighborAlltoallvInit returns a persistent NeighborAlltoallv.
func (c *Comm) NeighborAlltoallvInit(send, recv Blocks, hints *info.Info) (*Request, error) {
	return c.prepareAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoallv, In: send.side(), Out: recv.side()}, hints)
}

// NeighborAlltoallwInit returns a persistent NeighborAlltoallw.
func (c *Comm) NeighborAlltoallwInit(send, recv Blocks, hints *info.Info) (*Request, error) {
	return c.prepareAmongNeighbors(&coll.Call{Kind: coll.NeighborAlltoallw, In: send.side(), Out: recv.side()}, hints)
}
