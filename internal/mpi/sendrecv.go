package mpi

import (
	"cmp"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// Sendrecv does a Send and a Recv at once, so that neither waits for the other.
func (c *Comm) Sendrecv(send datatype.Buffer, dest, sendTag int, recv datatype.Buffer, source, recvTag int) (Status, error) {
	if err := c.checkReceive(recv, source, recvTag); err != nil {
		return nullStatus, err
	}
	if dest == source && dest == c.local.rank && sendTag == recvTag && !c.IsInter() {
		return c.sendToSelf(send, recv, sendTag)
	}
	sending, err := c.Isend(send, dest, sendTag)
	if err != nil {
		return nullStatus, err
	}
	status, err := c.Recv(recv, source, recvTag)
	_, sendErr := sending.Wait()
	sending.Recycle()
	if err == nil {
		err = sendErr
	}
	return status, err
}

// sendToSelf posts the receive first, which saves a copy.
func (c *Comm) sendToSelf(send, recv datatype.Buffer, tag int) (Status, error) {
	if err := c.checkSend(send, c.local.rank, tag); err != nil {
		return nullStatus, err
	}
	receiving := c.engine.NewRequest()
	c.engine.Receive(receiving, c.sender(c.local.rank), c.envelope(c.local.rank, tag), recv)
	var err error
	fault := engine.Try(func() { err = c.Send(send, c.local.rank, tag) })
	if err != nil || fault != nil {
		c.engine.Cancel(receiving)
	}
	c.engine.Wait(receiving)
	status, recvErr := receiveStatus(receiving), receiving.Err()
	c.engine.Recycle(receiving)
	return status, firstError(fault, firstError(err, recvErr))
}

// firstError stands in for cmp.Or on the paths of short calls, where comparing interfaces would cost a call.
func firstError(a, b error) error {
	if a != nil {
		return a
	}
	return b
}

// SendrecvReplace is Sendrecv with one buffer for both.
func (c *Comm) SendrecvReplace(b datatype.Buffer, dest, sendTag, source, recvTag int) (Status, error) {
	if err := cmp.Or(c.checkSend(b, dest, sendTag), c.checkSource(source, recvTag)); err != nil {
		return nullStatus, err
	}
	if c.trySend(b, dest, sendTag) {
		return c.Recv(b, source, recvTag)
	}
	return c.Sendrecv(c.packedCopy(b), dest, sendTag, b, source, recvTag)
}

// Isendrecv starts a Sendrecv.
func (c *Comm) Isendrecv(send datatype.Buffer, dest, sendTag int, recv datatype.Buffer, source, recvTag int) (*Request, error) {
	if err := cmp.Or(c.checkSend(send, dest, sendTag), c.checkReceive(recv, source, recvTag)); err != nil {
		return nil, err
	}
	x := &exchange{comm: c, fromNull: source == ProcNull}
	if err := c.startSend(&x.send, Standard, send, dest, sendTag); err != nil {
		return nil, err
	}
	if !x.fromNull {
		c.engine.Receive(&x.receive, c.sender(source), c.envelope(source, recvTag), recv)
	}
	return c.process.NewRequest(c, x), nil
}

// IsendrecvReplace starts a SendrecvReplace.
func (c *Comm) IsendrecvReplace(b datatype.Buffer, dest, sendTag, source, recvTag int) (*Request, error) {
	if err := checkMessage(b); err != nil {
		return nil, err
	}
	return c.Isendrecv(c.packedCopy(b), dest, sendTag, b, source, recvTag)
}

func (c *Comm) packedCopy(b datatype.Buffer) datatype.Buffer {
	packed := make([]byte, b.Size())
	b.Pack(packed, 0)
	if c.process.checker != nil {
		c.process.checker.Copies(b, datatype.OfBytes(packed).Base)
	}
	return datatype.OfBytes(packed)
}

// An exchange is a send and a receive behind one request.
type exchange struct {
	comm          *Comm
	send, receive engine.Request
	fromNull      bool
}

func (x *exchange) Done() bool {
	return x.send.Done() && (x.receive.Done() || x.comm.stalls(&x.receive) != nil)
}
func (x *exchange) Needs() []engine.Need { return append(x.send.Needs(), x.receive.Needs()...) }

func (x *exchange) Result() (Status, error) {
	if x.fromNull {
		return nullStatus, x.send.Failure()
	}
	if !x.receive.Done() {
		return EmptyStatus, x.comm.stalls(&x.receive)
	}
	return receiveStatus(&x.receive), cmp.Or(x.receive.Err(), x.send.Failure())
}

// Cancel withdraws the receive; the status can speak of only one of the two.
func (x *exchange) Cancel() error {
	x.comm.engine.Cancel(&x.receive)
	return nil
}
