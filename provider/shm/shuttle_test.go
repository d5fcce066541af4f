package shm

import (
	"strings"
	"testing"

	"mpigo/provider/providertest"
)

func newPair(t *testing.T) *providertest.Job {
	return providertest.NewJob(t, opener(func(int) bool { return false })(t, 2))
}

func held(j *providertest.Job, rank int) []uint8 {
	return j.Ranks[rank].Link(1 - rank).(*link).shuttles.held
}

func TestAReplyGoesBackInTheShuttleThatCame(t *testing.T) {
	j := newPair(t)
	j.Ranks[0].Link(1)
	first := held(j, 0)[mostShuttles-1]
	for trip, size := range []int{shortFrame + 1, shuttleFrame, 1000, shortFrame + 1, 4096} {
		from, to := trip%2, 1-trip%2
		j.Ranks[from].Send(to, size)
		j.Drain()
		if got := held(j, to); len(got) != mostShuttles+1-from || got[len(got)-1] != first {
			t.Fatalf("after trip %d rank %d holds %v; the last should be %d", trip, to, got, first)
		}
	}
}

func TestOneWayTrafficGoesOnInTheRing(t *testing.T) {
	j := newPair(t)
	for range 100 {
		j.Ranks[0].Send(1, 9000)
	}
	j.Drain()
	if len(held(j, 0)) != 0 || len(held(j, 1)) != 2*mostShuttles {
		t.Errorf("the sender holds %v and the receiver %v", held(j, 0), held(j, 1))
	}
}

func TestAnAnnouncementIsChecked(t *testing.T) {
	for _, bad := range []uint64{shuttleFrame + 1, 100<<shuttleShift | 64, mostShuttles<<shuttleShift | 64} {
		j := newPair(t)
		j.Ranks[0].Link(1).(*link).publish(shuttled|bad, 64)
		if _, err := j.Ranks[1].Provider.Poll(nil); err == nil || !strings.Contains(err.Error(), "rank 0 announced") {
			t.Errorf("announcing %#x gave %v", bad, err)
		}
	}
}
