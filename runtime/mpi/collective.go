package mpi

import (
	"unsafe"

	"mpigo/runtime/datatype"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/reduce"
)

// InPlace, as the base of a collective's buffer, says that the data is already in the other buffer.
var InPlace = unsafe.Pointer(new(byte))

// Barrier returns when every rank has called it.
func (c *Comm) Barrier() error { return c.team.Barrier() }

// Bcast copies root's buffer to every rank's.
func (c *Comm) Bcast(b datatype.Buffer, root int) error {
	if root < 0 || root >= c.Size() {
		return mpierr.Root.New("root %d is not among the communicator's ranks, 0 to %d", root, c.Size()-1)
	}
	if err := b.Check(); err != nil {
		return err
	}
	return c.team.Bcast(b, root)
}

// Allreduce combines all ranks' send buffers, item by item, into every recv.
func (c *Comm) Allreduce(send unsafe.Pointer, recv datatype.Buffer, op *reduce.Op) error {
	in := recv
	if send != InPlace {
		in.Base = send
	}
	if err := checkBuffers(in, recv); err != nil {
		return err
	}
	if err := op.Check(recv.Type); err != nil {
		return err
	}
	return c.team.Allreduce(in, recv, op)
}

// Allgather puts each rank's send buffer into its block of every recv, whose Count is that of one block.
func (c *Comm) Allgather(send, recv datatype.Buffer) error {
	if send.Base == InPlace && recv.Type != nil {
		send = recv.Items(c.Rank()*recv.Count, recv.Count)
	}
	if err := checkBuffers(send, recv); err != nil {
		return err
	}
	return c.team.Allgather(send, recv)
}

func checkBuffers(a, b datatype.Buffer) error {
	if err := a.Check(); err != nil {
		return err
	}
	return b.Check()
}
