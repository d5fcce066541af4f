package providertest

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"

	"mpigo/provider"
)

const limit = 20 * time.Second

// A Job drives several ranks' providers from the test's goroutine, and checks each frame that arrives.
type Job struct {
	Ranks  []*Rank
	t      *testing.T
	random *rand.ChaCha8
}

// A Rank is one provider and its sink.
type Rank struct {
	Provider provider.Provider

	job      *Job
	number   int
	links    map[int]provider.Link
	expected map[int][][]byte // by sender
	onFrame  func() (more bool)
	closed   bool

	body      []byte
	withSpace bool
	loans     int
}

// NewJob returns a job that closes the providers when the test ends.
func NewJob(t *testing.T, providers []provider.Provider) *Job {
	j := &Job{t: t, random: rand.NewChaCha8([32]byte{})}
	for number, p := range providers {
		j.Ranks = append(j.Ranks, &Rank{Provider: p, job: j, number: number, links: map[int]provider.Link{}, expected: map[int][][]byte{}})
	}
	t.Cleanup(func() {
		var closing sync.WaitGroup
		for _, r := range j.Ranks {
			if !r.closed && !t.Failed() {
				closing.Go(r.close)
			}
		}
		closing.Wait()
	})
	return j
}

func (j *Job) fresh(size int) []byte {
	b := make([]byte, size)
	j.random.Read(b)
	return b
}

// Until polls all ranks until reached returns true.
func (j *Job) Until(what string, reached func() bool) {
	j.t.Helper()
	for deadline := time.Now().Add(limit); !reached(); runtime.Gosched() {
		for _, r := range j.Ranks {
			if !r.closed {
				r.Poll()
			}
		}
		if time.Now().After(deadline) {
			j.t.Fatalf("still waiting for %s after %v", what, limit)
		}
	}
}

// Drain polls until all that was sent has arrived.
func (j *Job) Drain() {
	j.t.Helper()
	for _, r := range j.Ranks {
		for from := range r.expected {
			j.Until("frames", func() bool { return len(r.expected[from]) == 0 })
		}
	}
}

// Poll polls this rank once.
func (r *Rank) Poll() (busy bool) {
	busy, err := r.Provider.Poll((*sink)(r))
	if err != nil {
		r.job.t.Fatalf("rank %d: %v", r.number, err)
	}
	return busy
}

func (r *Rank) close() {
	if err := r.Provider.Close(); err != nil {
		r.job.t.Errorf("closing rank %d: %v", r.number, err)
	}
}

// Link returns the link to a peer, dialling it once.
func (r *Rank) Link(to int) provider.Link {
	if r.links[to] == nil {
		link, err := r.Provider.Dial(to)
		if err != nil {
			r.job.t.Fatal(err)
		}
		r.links[to] = link
	}
	return r.links[to]
}

func aligned(b []byte) bool { return reflect.ValueOf(b).Pointer()%8 == 0 }

// TrySend sends a frame of random bytes unless the link is full.
func (r *Rank) TrySend(to, size int) bool {
	link := r.Link(to)
	if poster, ok := link.(provider.Poster); ok && size >= headSize && size <= headSize+provider.ShortBody && r.job.random.Uint64()%4 != 0 {
		return r.tryPost(poster, to, size)
	}
	frame := link.Reserve(size)
	if frame == nil {
		return false
	}
	if len(frame) != size || !aligned(frame) {
		r.job.t.Fatalf("reserving %d bytes gave %d at %p", size, len(frame), frame)
	}
	content, expected := r.job.fresh(size), r.job.Ranks[to].expected
	copy(frame, content)
	expected[r.number] = append(expected[r.number], content)
	link.Commit()
	return true
}

const headSize = 24

func (r *Rank) tryPost(poster provider.Poster, to, size int) bool {
	content, word := r.job.fresh(size), binary.NativeEndian.Uint64
	if !poster.Post(provider.Head{A: word(content), B: word(content[8:]), C: word(content[16:])}, content[headSize:]) {
		return false
	}
	expected := r.job.Ranks[to].expected
	expected[r.number] = append(expected[r.number], content)
	return true
}

// Send is TrySend, polling all ranks until there is room.
func (r *Rank) Send(to, size int) {
	r.job.t.Helper()
	r.job.Until("room", func() bool { return r.TrySend(to, size) })
}

type sink Rank

func (s *sink) Deliver(peer int, frame []byte) bool {
	switch expected := s.expected[peer]; {
	case len(expected) == 0:
		s.job.t.Fatalf("rank %d got a frame of %d bytes that rank %d did not send", s.number, len(frame), peer)
	case !bytes.Equal(frame, expected[0]) || !aligned(frame):
		s.job.t.Fatalf("rank %d got %d bytes at %p from rank %d, which sent %d others", s.number, len(frame), frame, peer, len(expected[0]))
	}
	s.expected[peer] = s.expected[peer][1:]
	clear(frame)
	return s.onFrame == nil || s.onFrame()
}

func (s *sink) Space(int) []byte {
	if !s.withSpace {
		return nil
	}
	return s.body[len(s.body):cap(s.body)]
}

func (s *sink) Filled(_, n int) bool {
	s.body = s.body[:len(s.body)+n]
	return true
}

func (s *sink) Returned(int) bool {
	s.loans--
	if s.loans < 0 {
		s.job.t.Fatalf("rank %d got back a body that it had not lent", s.number)
	}
	return true
}

func (s *sink) DeliverBody(_ int, piece []byte) bool {
	s.body = append(s.body, piece...)
	clear(piece)
	return true
}
