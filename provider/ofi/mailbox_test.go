package ofi

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"mpigo/provider/providertest"
)

func TestALetterIsSeenOnlyWhenWholeAndNeverOverwritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m, s := &mailbox{memory: make([]byte, ringSize+longestLetter), position: 1<<32 - 3*ringSize}, &remoteMailbox{}
	s.position, s.emptied = m.position, m.position
	var unread [][]byte
	for range 3000 {
		letter := bytes.Repeat([]byte{0xff}, headerSize+2+random.IntN(1<<random.IntN(17)))
		headerOf(letter).length = uint32(len(letter))
		to, ok := s.claim(uint32(len(letter)))
		if !ok && len(unread) == 0 {
			t.Fatalf("an empty mailbox has no room for %d bytes", len(letter))
		}
		if ok {
			for _, part := range []int{1, 2, 3, headerSize, len(letter) - 1} {
				copy(m.memory[to.Address:], letter[:part])
				if len(unread) == 0 && m.next() != nil {
					t.Fatalf("%d bytes of %d were taken for the whole", part, len(letter))
				}
			}
			copy(m.memory[to.Address:], letter)
			unread = append(unread, letter[:len(letter)-sealSize])
		}
		for len(unread) > 0 && (!ok || random.IntN(3) == 0) {
			got := m.next()
			if !bytes.Equal(got, unread[0]) {
				t.Fatalf("a letter of %d bytes came out as %d others", len(unread[0]), len(got))
			}
			m.discard(got)
			s.emptied, unread = m.position, unread[1:]
		}
	}
}

func TestTheLastLapOfPositionsIsLikeAnyOther(t *testing.T) {
	if got := [2]uint32{after(1<<32-ringSize, 20), after(1<<32-8, 20)}; got != [2]uint32{1<<32 - ringSize + 24, 0} {
		t.Errorf("the letters that follow are at %#x", got)
	}
}

func TestFramesKeepTheirOrderWhenAMailboxOverflows(t *testing.T) {
	providers := opener("tcp", func(int) uint64 { return 42 })(t, 2)
	for _, p := range providers {
		p.(*Provider).mailboxLimit = 1
	}
	j := providertest.NewJob(t, providers)
	for i := range 4 * framesBeforeMailbox {
		j.Ranks[i%2].Send(1-i%2, 8+i)
		j.Drain()
	}
	l := j.Ranks[0].Link(1).(*link)
	for range 5 {
		before := l.remoteMailbox.position
		for i := range 40 {
			j.Ranks[0].Send(1, []int{9, 30000, l.MaxFrame(), 100}[i%4])
		}
		if written := l.remoteMailbox.position - before; written < ringSize/2 || written > ringSize {
			t.Fatalf("a burst put %d bytes into a mailbox of %d", written, ringSize)
		}
		j.Drain()
		j.Ranks[1].Send(0, 8)
		j.Drain()
	}
}
