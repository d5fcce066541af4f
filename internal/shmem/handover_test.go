package shmem

import (
	"crypto/rand"
	"sync"
	"testing"
)

func enter(t *testing.T, key Key, rank, ranks int) *Host {
	h, err := Enter(key, rank, ranks, true)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func newKey() Key { return Key{"mpigo-" + rand.Text(), "secret"} }

func twoRanks(t *testing.T) (first, second *Host) {
	key := newKey()
	first, second = enter(t, key, 0, 2), enter(t, key, 1, 2)
	t.Cleanup(first.Close)
	return first, second
}

func TestRanksThatEnterAtOnceGetOneArena(t *testing.T) {
	const ranks = 16
	key, hosts := newKey(), make([]*Host, ranks)
	var entering sync.WaitGroup
	for rank := range hosts {
		entering.Go(func() {
			var err error
			hosts[rank], err = Enter(key, rank, ranks, false)
			if err != nil {
				t.Error(err)
			}
		})
	}
	entering.Wait()
	for rank, h := range hosts {
		if h.Pid((rank+1)%ranks) == 0 {
			t.Errorf("rank %d does not see the next", rank)
		}
		h.Close()
	}
}
