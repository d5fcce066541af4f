// Package providertest is the conformance suite that every provider passes.
package providertest

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// An Opener returns the providers of a new job with this many ranks, all in this process.
type Opener func(t *testing.T, ranks int) []provider.Provider

// Run checks the contract of package provider, and of each optional ability that the links have.
func Run(t *testing.T, open Opener) {
	for _, check := range []struct {
		name  string
		ranks int
		run   func(*Job)
	}{
		{"AllPairsAtOnce", 4, allPairsAtOnce},
		{"FullLink", 2, fullLink},
		{"BurstsOfShortFrames", 2, burstsOfShortFrames},
		{"LapsedReservation", 2, lapsedReservation},
		{"SendingFromDeliver", 3, sendingFromDeliver},
		{"Waking", 2, waking},
		{"ArrivalAfterClose", 2, arrivalAfterClose},
		{"Abilities", 2, abilities},
		{"ReusedAddresses", 2, reusedAddresses},
		{"HeldFrames", 2, heldFrames},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(NewJob(t, open(t, check.ranks))) })
	}
}

func allPairsAtOnce(j *Job) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		for _, from := range j.Ranks {
			for to := range j.Ranks {
				if to != from.number {
					largest := from.Link(to).MaxFrame()
					if largest < provider.MinFrame {
						j.t.Fatalf("MaxFrame is %d", largest)
					}
					from.Send(to, []int{1 + round, largest - round/4, 1 + random.IntN(largest), 1 + random.IntN(300)}[round%4])
				}
			}
		}
	}
	j.Drain()
}

func fullLink(j *Job) {
	sender := j.Ranks[0]
	sender.Send(1, 8)
	j.Drain()
	size := sender.Link(1).MaxFrame()
	for sent := 0; sender.TrySend(1, size); sent += size {
		if sent > 256<<20 {
			j.t.Fatal("a link whose peer never polls does not fill")
		}
	}
	for range 100 {
		sender.Send(1, size)
	}
	j.Drain()
}

// burstsOfShortFrames fills the link again and again, so that a sender that works ahead meets frames not yet read.
func burstsOfShortFrames(j *Job) {
	sender := j.Ranks[0]
	for round := range 5 {
		sender.Send(1, 1+400*round)
		for i := 0; i < 10000 && sender.TrySend(1, headSize+i%(provider.ShortBody+1)); i++ {
		}
		j.Drain()
	}
}

func lapsedReservation(j *Job) {
	sender := j.Ranks[0]
	for size := 1; size < 1000; size += 37 {
		j.Until("room", func() bool { return copy(sender.Link(1).Reserve(1000), "never sent") > 0 })
		sender.Send(1, size)
	}
	j.Drain()
}

// sendingFromDeliver passes a frame round a ring, each rank asking Poll to return soon.
func sendingFromDeliver(j *Job) {
	const laps = 20
	var stuck []*Rank
	hops := 0
	for _, r := range j.Ranks {
		r.onFrame = func() (more bool) {
			hops++
			if hops < laps*len(j.Ranks) && !r.TrySend((r.number+1)%len(j.Ranks), 24) {
				stuck = append(stuck, r)
			}
			return false
		}
	}
	j.Ranks[0].Send(1, 24)
	j.Until("the last lap", func() bool {
		if len(stuck) > 0 && stuck[0].TrySend((stuck[0].number+1)%len(j.Ranks), 24) {
			stuck = stuck[1:]
		}
		return hops == laps*len(j.Ranks)
	})
}

// waking lets the receiver poll only when its descriptor is readable.
func waking(j *Job) {
	sender, receiver := j.Ranks[0], j.Ranks[1]
	for range 3 {
		sent := false
		for deadline := time.Now().Add(limit); !sent || len(receiver.expected[0]) > 0; {
			fd := receiver.Provider.Arm()
			sent = sent || sender.TrySend(1, 100)
			sender.Poll()
			n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 2)
			receiver.Provider.Disarm(n > 0)
			if n > 0 || fd < 0 {
				for receiver.Poll() {
				}
			}
			if time.Now().After(deadline) {
				j.t.Fatal("a frame did not wake its receiver")
			}
		}
	}
}

func arrivalAfterClose(j *Job) {
	sender, receiver := j.Ranks[0], j.Ranks[1]
	for range 20 {
		sender.Send(1, sender.Link(1).MaxFrame())
	}
	receiver.Send(0, 8) // unread bytes must not spoil the closing
	sender.expected[1] = nil
	var closing sync.WaitGroup
	defer closing.Wait()
	sender.closed = true
	closing.Go(sender.close)
	j.Drain()
	for range 100 {
		receiver.Poll() // a peer that has closed is no error
	}
	receiver.closed = true
	closing.Go(receiver.close)
}

func abilities(j *Job) {
	link := j.Ranks[0].Link(1)
	if remote, ok := link.(provider.Remote); ok && remote.EagerLimit() < provider.MinFrame {
		j.t.Errorf("EagerLimit is %d", remote.EagerLimit())
	}
	for i, size := range []int{1, 4097, 70001, 3<<20 + 5, 9, 5 << 20} {
		if streamer, ok := link.(provider.Streamer); ok {
			stream(j, streamer, size, i%2 == 0)
		}
		if fetcher, ok := link.(provider.Fetcher); ok {
			fetch(j, fetcher, make([]byte, size), make([]byte, size))
		}
	}
}

func stream(j *Job, streamer provider.Streamer, size int, withSpace bool) {
	sender, receiver := j.Ranks[0], j.Ranks[1]
	head, body := j.fresh(48), j.fresh(size)
	want := bytes.Clone(body)
	receiver.body, receiver.withSpace = make([]byte, 0, size), withSpace
	receiver.expected[0] = append(receiver.expected[0], head)
	j.Until("room for a body", func() bool {
		taken, lent := streamer.Stream(head, body, true)
		if lent {
			sender.loans++
		}
		return taken
	})
	for range 3 {
		sender.Poll() // alone, so that a body released too soon is cleared before it is read
	}
	if streamer.Streaming() || sender.loans != 0 {
		j.Until("the body's release", func() bool { return !streamer.Streaming() && sender.loans == 0 })
	}
	clear(body)
	sender.Send(1, 13)
	j.Drain()
	if !bytes.Equal(receiver.body, want) {
		j.t.Fatalf("a body of %d bytes had not arrived intact before the next frame", size)
	}
}

func fetch(j *Job, owner provider.Fetcher, data, into []byte) {
	j.random.Read(data)
	done := false
	region, conceal, err := owner.Expose(data)
	if err == nil {
		err = j.Ranks[1].Link(0).(provider.Fetcher).Fetch(region, into, func() { done = true })
	}
	if err != nil {
		j.t.Fatal(err)
	}
	j.Until("a fetch", func() bool { return done })
	conceal()
	if !bytes.Equal(into, data) {
		j.t.Fatalf("a fetch of %d bytes brought other bytes", len(data))
	}
}
