package engine

import (
	"mpigo/internal/datatype"
	"mpigo/provider"
)

// A loopback is the link from a process to itself. Frames wait for the next poll, as on any
// link, so that no protocol step runs inside another.
type loopback struct {
	frames      []byte // each after a word with its length, and padded to a word
	spare       []byte
	reserved    int
	wakeWaiters func() // wakes a thread that sleeps in a receive
}

const loopbackSize = 64 << 10

func padded(size int) int { return wordSize + (size+wordSize-1)&^(wordSize-1) }

func (l *loopback) MaxFrame() int { return loopbackSize / 4 }

func (l *loopback) Reserve(size int) []byte {
	if l.frames == nil {
		l.frames = make([]byte, 0, loopbackSize)
	}
	free := l.frames[len(l.frames):cap(l.frames)]
	l.reserved = padded(size)
	if l.reserved > len(free) {
		return nil
	}
	*front[int](free) = size
	return free[wordSize : wordSize+size]
}

func (l *loopback) Commit() {
	l.frames = l.frames[:len(l.frames)+l.reserved]
	l.wakeWaiters()
}

func (l *loopback) poll(sink provider.Sink, self int) {
	arrived := l.frames
	l.frames, l.spare = l.spare, arrived[:0]
	for len(arrived) > 0 {
		size := *front[int](arrived)
		sink.Deliver(self, arrived[wordSize:wordSize+size])
		arrived = arrived[padded(size):]
	}
}

// handOver copies a message to this rank straight into the receive that is next, and reports whether it could.
func (e *Engine) handOver(self *Peer, v Envelope, b datatype.Buffer) bool {
	r, size := e.posted.next(v.key()), b.Size()
	if r == nil || len(e.self.frames) > 0 || self.opening != nil || Try(func() { datatype.Copy(r.buffer, b) }) != nil {
		return false // frames will show whose buffer is bad
	}
	e.posted.take(v.key())
	self.traffic.Eager.add(size)
	self.traffic.Arrived.add(size)
	r.Envelope, r.Size, r.Peer = v, size, self
	e.complete(r)
	e.WakeWaiters()
	return true
}
