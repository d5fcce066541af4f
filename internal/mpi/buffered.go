package mpi

import (
	"maps"
	"math"
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// A SendBuffer is the allowance for buffered sends of a process, a session or a communicator.
//
// Only the size of the user's memory counts. Messages that cannot leave at once are copied to
// the heap, up to that size, so there is no overhead and no fragmentation.
type SendBuffer struct {
	process *Process
	owner   mpierr.Owner

	attached   bool
	address    uintptr
	size, used int
	pending    map[*heldSend]bool
}

// Automatic is the size of a SendBuffer that never runs out.
const Automatic = math.MaxInt

type heldSend struct{ engine.Request }

// SendBuffer returns the buffer for communicators that have none of their own or their session's.
func (p *Process) SendBuffer() *SendBuffer { return p.sendBufferOf(nil) }

// SendBuffer returns the communicator's own buffer.
func (c *Comm) SendBuffer() *SendBuffer { return c.process.sendBufferOf(c) }

// SendBuffer returns the buffer for the session's communicators that have none of their own.
func (s *Session) SendBuffer() *SendBuffer { return s.process.sendBufferOf(s) }

func (p *Process) sendBufferOf(owner mpierr.Owner) *SendBuffer {
	if s := p.requests.buffers[owner]; s != nil {
		return s
	}
	return &SendBuffer{process: p, owner: owner}
}

func (c *Comm) bufferInUse() *SendBuffer {
	if s := c.process.requests.buffers[c]; s != nil {
		return s
	}
	if s := c.process.requests.buffers[c.Session()]; s != nil {
		return s
	}
	return c.process.SendBuffer()
}

// Attach allows size bytes of buffered messages. Detach gives address back.
func (s *SendBuffer) Attach(address uintptr, size int) error {
	switch {
	case s.attached:
		return mpierr.Buffer.New("a buffer of %d bytes is already attached; detach it first", s.size)
	case size < 0:
		return mpierr.Arg.New("the buffer's size is negative (%d)", size)
	}
	if s.process.requests.buffers == nil {
		s.process.requests.buffers = make(map[mpierr.Owner]*SendBuffer)
	}
	s.attached, s.address, s.size = true, address, size
	s.process.requests.buffers[s.owner] = s
	return nil
}

// Detach waits until the buffered messages have left, and returns what was attached: zeros, if nothing was.
func (s *SendBuffer) Detach() (address uintptr, size int) {
	s.Flush()
	address, size = s.address, s.size
	s.attached, s.address, s.size = false, 0, 0
	delete(s.process.requests.buffers, s.owner)
	return address, size
}

// Flush waits until the messages that are now buffered have left.
func (s *SendBuffer) Flush() {
	if len(s.pending) > 0 {
		s.Iflush().Wait()
	}
}

// Iflush starts a Flush.
func (s *SendBuffer) Iflush() *Request {
	return s.process.NewRequest(s.owner, &flush{slices.Collect(maps.Keys(s.pending))})
}

func (s *SendBuffer) send(c *Comm, b datatype.Buffer, dest, tag int) error {
	size := b.Size()
	for size > s.size-s.used && c.engine.Progress() {
	}
	if size > s.size-s.used {
		return mpierr.Buffer.New("a buffered send of %d bytes does not fit: %d are attached and %d of them in use; "+
			"attach more, or MPI_BUFFER_AUTOMATIC", size, s.size, s.used)
	}
	if c.trySend(b, dest, tag) {
		return nil
	}
	if s.pending == nil {
		s.pending = make(map[*heldSend]bool)
	}
	held := new(heldSend)
	held.NoZeroCopy = true // a program that knows its message to have arrived counts on the room
	s.used += size
	s.pending[held] = true
	held.OnDone = func() {
		s.used -= size
		delete(s.pending, held)
	}
	c.engine.Send(&held.Request, c.peer(dest), c.envelope(c.local.rank, tag), c.packedCopy(b), false)
	return nil
}

type flush struct{ sends []*heldSend }

func (f *flush) Done() bool {
	for len(f.sends) > 0 && f.sends[0].Done() {
		f.sends = f.sends[1:]
	}
	return len(f.sends) == 0
}

func (f *flush) Result() (Status, error) { return EmptyStatus, nil }
func (f *flush) Needs() []engine.Need    { return f.sends[0].Needs() }
func (f *flush) Cancel() error           { return nil }
