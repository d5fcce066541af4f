package agent

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"mpigo/internal/launch/wire"
)

const chunk = 64 << 10

var buffers = sync.Pool{New: func() any { return new([chunk]byte) }}

// A stream forwards to mpiexec what a rank writes to one descriptor.
type stream struct {
	link    *wire.Link
	message wire.Message

	forwarding sync.Mutex // keeps chunks in order
	file       *os.File
}

// forward starts a stream, and calls closed at its end.
func (a *agent) forward(fd int, kind wire.Kind, process int, closed func()) *stream {
	unix.SetNonblock(fd, true)
	s := &stream{link: a.link, message: wire.Message{Kind: kind, Process: process}, file: os.NewFile(uintptr(fd), "rank")}
	go func() {
		defer closed()
		defer s.file.Close()
		raw, _ := s.file.SyscallConn()
		raw.Read(func(fd uintptr) (ended bool) {
			for {
				if n, err := s.move(fd); n <= 0 {
					return err != unix.EAGAIN
				}
			}
		})
	}()
	return s
}

func (s *stream) move(fd uintptr) (int, error) {
	s.forwarding.Lock()
	defer s.forwarding.Unlock()
	buffer := buffers.Get().(*[chunk]byte)
	defer buffers.Put(buffer)
	n, err := unix.Read(int(fd), buffer[:])
	if n > 0 {
		s.message.Data = buffer[:n]
		s.link.Send(s.message)
	}
	return n, err
}

// use runs f on the descriptor, unless that is closed.
func (s *stream) use(f func(fd uintptr)) {
	if raw, err := s.file.SyscallConn(); err == nil {
		raw.Control(f)
	}
}

// drain forwards what has been written so far. A child of the rank may write on for ever, so
// it stops at the most that a pipe holds.
func (s *stream) drain() {
	s.use(func(fd uintptr) {
		for total, n := 0, 1; n > 0 && total < 1<<20; total += n {
			n, _ = s.move(fd)
		}
	})
}

// reply never blocks: a rank that leaves a socket full of replies unread gets no more.
func (s *stream) reply(data []byte) {
	s.use(func(fd uintptr) { unix.Sendto(int(fd), data, unix.MSG_NOSIGNAL, nil) })
}

// feed writes forwarded input to a rank, asking for each next piece when it has room.
func (a *agent) feed(p *process, fd int) {
	pipe := os.NewFile(uintptr(fd), "input")
	defer pipe.Close()
	for {
		a.link.Send(wire.Message{Kind: wire.InputTaken, Process: p.number})
		data := <-p.input
		if _, err := pipe.Write(data); err != nil || len(data) == 0 {
			return
		}
	}
}
