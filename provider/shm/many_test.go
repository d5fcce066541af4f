package shm

import (
	"encoding/binary"
	"testing"

	"mpigo/provider"
)

// A counter checks that each peer's frames carry the numbers from 0 up.
type counter struct {
	t    *testing.T
	next map[int]uint64
}

func (c counter) Deliver(peer int, frame []byte) bool {
	if got := binary.NativeEndian.Uint64(frame); got != c.next[peer] {
		c.t.Fatalf("frame %d of rank %d is %d", c.next[peer], peer, got)
	}
	c.next[peer]++
	return true
}

// largeHost returns a rank 0 with the small rings of a large host, and how the others send it a frame.
func largeHost(t *testing.T, ranks int) (first *Provider, links []provider.Link, send func(from, size int), poll func()) {
	providers := opener(func(int) bool { return false })(t, ranks)
	first, links = providers[0].(*Provider), make([]provider.Link, ranks)
	sink, sent := counter{t, map[int]uint64{}}, make([]uint64, ranks)
	for rank, p := range providers {
		t.Cleanup(func() { p.Close() })
		if rank > 0 {
			p.(*Provider).capacity = smallestRing
			links[rank], _ = p.Dial(0)
		}
	}
	poll = func() {
		if _, err := first.Poll(sink); err != nil {
			t.Fatal(err)
		}
	}
	send = func(from, size int) {
		binary.NativeEndian.PutUint64(links[from].Reserve(size), sent[from])
		links[from].Commit()
		sent[from]++
		poll()
		if sink.next[from] != sent[from] {
			t.Fatalf("frame %d of rank %d did not come with the next poll", sent[from]-1, from)
		}
	}
	return first, links, send, poll
}

func TestOnlyBusyRingsArePolled(t *testing.T) {
	const ranks = 24
	first, _, send, poll := largeHost(t, ranks)
	for round := range 8 {
		for rank := 1; rank < ranks; rank++ {
			send(rank, 8)
		}
		for range round * pollsPerSweep / 2 {
			send(1+round, 8)
			poll()
		}
	}
	if len(first.polled) > alwaysPolled {
		t.Errorf("%d rings are polled while one rank sends", len(first.polled))
	}
}

func TestBusyRingsGrow(t *testing.T) {
	_, links, send, poll := largeHost(t, 8)
	small := links[1].MaxFrame()
	for i := range 3 * longFramesToGrow {
		send(1, small)
		send(2, 8)
		for j := 0; i == longFramesToGrow-2 && j < 4*pollsPerSweep; j++ {
			poll() // so that a dormant ring grows
		}
	}
	send(1, links[1].MaxFrame())
	if links[1].MaxFrame() != largestFrame(grownRing) || links[2].MaxFrame() != small {
		t.Errorf("the busy ring takes %d bytes, and the other %d", links[1].MaxFrame(), links[2].MaxFrame())
	}
}
