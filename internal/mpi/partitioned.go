package mpi

import (
	"cmp"
	"math"

	"mpigo/internal/check"
	"mpigo/internal/contextid"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// PsendInit sends a description, which PrecvInit's receive matches in order. It names a context for
// this pair alone, in which each of the sender's partitions travels with its number as its tag.
type description struct{ words [3]uint64 }

func (d *description) context() uint64         { return d.words[0] }
func (d *description) partitions() int         { return int(d.words[1]) }
func (d *description) partitionSize() int      { return int(d.words[2]) }
func (d *description) buffer() datatype.Buffer { return datatype.Of(d.words[:]) }

type partitioned struct {
	comm       *Comm
	first      datatype.Buffer // partition
	partitions int
	rank, tag  int

	description description
	handshake   engine.Request
	transfers   []engine.Request // one for each of the sender's partitions
	left        int              // of those, in this round
}

func (c *Comm) newPartitioned(first datatype.Buffer, partitions, rank, tag int) (partitioned, error) {
	err := c.checkSend(first, rank, tag)
	if err == nil && (partitions < 1 || first.Size() > math.MaxInt/partitions) {
		err = mpierr.Arg.New("%d is not a valid number of partitions", partitions)
	}
	return partitioned{comm: c, first: first, partitions: partitions, rank: rank, tag: tag}, err
}

func (p *partitioned) handshakeFrom(source int) engine.Envelope {
	return engine.Envelope{Context: p.comm.context | contextid.Partitioned, Source: int32(source), Tag: int32(p.tag)}
}

func (p *partitioned) partitionFrom(source, number int) engine.Envelope {
	return engine.Envelope{Context: p.description.context(), Source: int32(source), Tag: int32(number)}
}

func (p *partitioned) checkPartition(number int) error {
	if number < 0 || number >= p.partitions {
		return mpierr.On(p.comm, mpierr.Arg.New("partition %d is outside 0 to %d", number, p.partitions-1))
	}
	return nil
}

func (p *partitioned) Needs() []engine.Need {
	needs := p.handshake.Needs()
	for i := 0; i < len(p.transfers) && needs == nil; i++ {
		needs = p.transfers[i].Needs()
	}
	if needs == nil {
		return []engine.Need{{Verb: "wait for MPI_Pready"}}
	}
	return needs
}

func (p *partitioned) Release() error {
	p.comm.process.survival.Untie(p.description.context())
	return nil
}

func (p *partitioned) firstError() error {
	for i := range p.transfers {
		if err := p.transfers[i].Failure(); err != nil {
			return err
		}
	}
	return nil
}

type partitionedSend struct {
	partitioned
	ready []bool
}

// PsendInit returns an inactive request that sends partitions buffers like first, one after the
// other in memory, each when Pready says so.
func (c *Comm) PsendInit(first datatype.Buffer, partitions, dest, tag int) (*Request, error) {
	common, err := c.newPartitioned(first, partitions, dest, tag)
	if err != nil {
		return nil, err
	}
	s := &partitionedSend{common, make([]bool, partitions)}
	s.transfers = make([]engine.Request, partitions)
	sent := func() { s.left-- }
	for i := range s.transfers {
		s.transfers[i].OnDone = sent
	}
	if dest != ProcNull {
		c.process.requests.partitioned++
		context := contextid.Derive(c.context|contextid.Partitioned, c.process.requests.partitioned) | contextid.Partitioned
		s.description.words = [3]uint64{context, uint64(partitions), uint64(first.Size())}
		c.process.survival.Tie(context, c.context)
		c.engine.Send(&s.handshake, c.peer(dest), s.handshakeFrom(c.local.rank), s.description.buffer(), false)
	}
	request := c.process.NewRequest(c, s)
	if request.checked != nil {
		request.checked.Partitions(s.transfers)
	}
	return request, nil
}

func (s *partitionedSend) Start() error {
	clear(s.ready)
	s.left = s.partitions
	return nil
}

func (s *partitionedSend) Done() bool              { return s.left == 0 }
func (s *partitionedSend) Result() (Status, error) { return EmptyStatus, s.firstError() }

// Pready lets these partitions of an active partitioned send go.
func (r *Request) Pready(partitions ...int) error {
	s, ok := r.operation.(*partitionedSend)
	if !ok || !r.active {
		return r.misuse("the request is not a partitioned send that has been started")
	}
	for _, number := range partitions {
		if err := s.checkPartition(number); err != nil {
			return err
		}
		if s.ready[number] {
			return mpierr.On(s.comm, mpierr.Arg.New("partition %d is already marked ready", number))
		}
		s.ready[number] = true
		if s.rank == ProcNull {
			s.left--
			continue
		}
		c := s.comm
		c.engine.Send(&s.transfers[number], c.peer(s.rank), s.partitionFrom(c.local.rank, number),
			s.first.Items(number*s.first.Count, s.first.Count), false)
	}
	s.comm.engine.WakeWaiters()
	return nil
}

// PreadyRange is Pready for the partitions from low to high, inclusive.
func (r *Request) PreadyRange(low, high int) (err error) {
	if s, ok := r.operation.(*partitionedSend); ok {
		if err = cmp.Or(s.checkPartition(low), s.checkPartition(high)); err == nil && low > high {
			err = mpierr.On(s.comm, mpierr.Arg.New("the range of partitions, %d to %d, runs backwards", low, high))
		}
	}
	for number := low; err == nil && number <= max(low, high); number++ {
		err = r.Pready(number)
	}
	return err
}

type partitionedReceive struct {
	partitioned
	unposted bool  // started before the description came
	fault    error // in storing a partition that ends inside an item
	checked  *check.Operation
}

// PrecvInit returns an inactive request that receives a partitioned send into partitions buffers
// like first. The sender may cut the data differently.
func (c *Comm) PrecvInit(first datatype.Buffer, partitions, source, tag int) (*Request, error) {
	switch {
	case source == AnySource:
		return nil, mpierr.Rank.New("a partitioned receive cannot be from MPI_ANY_SOURCE")
	case tag == AnyTag:
		return nil, mpierr.Tag.New("a partitioned receive cannot have MPI_ANY_TAG")
	}
	common, err := c.newPartitioned(first, partitions, source, tag)
	if err != nil {
		return nil, err
	}
	r := &partitionedReceive{partitioned: common}
	if source != ProcNull {
		r.handshake.OnDone = r.post
		c.engine.Receive(&r.handshake, c.sender(source), r.handshakeFrom(source), r.description.buffer())
	}
	request := c.process.NewRequest(c, r)
	r.checked = request.checked
	return request, nil
}

func (r *partitionedReceive) Start() error {
	r.unposted = true
	if r.handshake.Done() {
		r.post()
	}
	return nil
}

func (r *partitionedReceive) whole() datatype.Buffer {
	return r.first.Items(0, r.partitions*r.first.Count)
}

func (r *partitionedReceive) post() {
	if !r.unposted {
		return
	}
	if r.transfers == nil {
		r.transfers = make([]engine.Request, r.description.partitions())
		r.comm.process.survival.Tie(r.description.context(), r.comm.context)
		if r.checked != nil {
			r.checked.Partitions(r.transfers)
		}
	}
	r.unposted, r.fault, r.left = false, nil, len(r.transfers)
	whole, size, arrived := r.whole(), r.description.partitionSize(), func() { r.left-- }
	for i := range r.transfers {
		offset := min(i*size, whole.Size())
		length, item, t := min(size, whole.Size()-offset), whole.Type.Size(), &r.transfers[i]
		if length > 0 && offset%item == 0 && length%item == 0 {
			t.OnDone = arrived
			r.comm.engine.Receive(t, r.comm.sender(r.rank), r.partitionFrom(r.rank, i), whole.Items(offset/item, length/item))
			continue
		}
		packed := make([]byte, length) // the sender's partition ends inside one of our items
		t.OnDone = func() {
			r.fault = cmp.Or(r.fault, engine.Try(func() { whole.Unpack(packed, offset) }))
			arrived()
		}
		r.comm.engine.Receive(t, r.comm.sender(r.rank), r.partitionFrom(r.rank, i), datatype.OfBytes(packed))
	}
}

func (r *partitionedReceive) Done() bool { return !r.unposted && r.left == 0 }

func (r *partitionedReceive) Result() (Status, error) {
	if r.rank == ProcNull {
		return nullStatus, nil
	}
	sent, room := r.description.partitions()*r.description.partitionSize(), r.whole().Size()
	status := Status{Source: r.rank, Tag: r.tag, Bytes: min(sent, room)}
	if sent > room {
		return status, mpierr.Truncate.New("partitioned message of %d bytes from rank %d (tag %d) does not fit the %d-byte buffer",
			sent, r.rank, r.tag, room)
	}
	return status, cmp.Or(r.handshake.Failure(), r.fault, r.firstError())
}

// Parrived reports whether one partition of a partitioned receive is complete. An inactive request's are.
func (r *Request) Parrived(partition int) (bool, error) {
	p, ok := r.operation.(*partitionedReceive)
	if !ok {
		return false, r.misuse("the request is not a partitioned receive")
	}
	if err := p.checkPartition(partition); err != nil {
		return false, err
	}
	arrived := func() bool { return r.done() || p.has(partition) }
	return arrived() || r.process.poll(arrived, r.needs), nil
}

func (r *partitionedReceive) has(partition int) bool {
	ours, theirs := r.first.Size(), r.description.partitionSize()
	if r.unposted || theirs == 0 {
		return false
	}
	for i := partition * ours / theirs; i < len(r.transfers) && i*theirs < (partition+1)*ours; i++ {
		if !r.transfers[i].Done() {
			return false
		}
	}
	return true
}
