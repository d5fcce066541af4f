package coll_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mpigo/internal/coll"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
)

// observe returns each rank's events in an exercise.
func observe(t *testing.T, a *arena, job mpitest.Job, e exercise) [][]coll.Event {
	events := make([][]coll.Event, job.Ranks)
	a.run(t, job, func(world *mpi.Comm) error {
		station := world.Process().Collectives()
		station.Observer = func(e coll.Event) { events[e.Rank] = append(events[e.Rank], e) }
		defer func() { station.Observer = nil }()
		return e.run(world, false)
	})
	return events
}

func TestStartingRuleOfReduce(t *testing.T) {
	for _, c := range []struct {
		ranks, count int
		user         bool
		environ      []string
		want         string
	}{
		{5, 256, false, nil, "binomial"},
		{5, 257, false, nil, "reduce_scatter_gather"},
		{5, 257, true, nil, "binomial"},
		{9, 7, false, []string{"MPIGO_REDUCE_SHORT_LIMIT=8"}, "binomial"},
		{9, 8, false, []string{"MPIGO_REDUCE_SHORT_LIMIT=8"}, "reduce_scatter_gather"},
		{5, 1, true, []string{"MPIGO_REDUCE_ALGORITHM=reduce_scatter_gather"}, "reduce_scatter_gather"},
	} {
		events := observe(t, nil, mpitest.Job{Ranks: c.ranks, Environ: c.environ}, exercise{kind: coll.Reduce, count: c.count, ordered: c.user})
		if chosen := events[0][0]; chosen.Algorithm != c.want || chosen.Reason == "" {
			t.Errorf("%+v: chose %s because %q", c, chosen.Algorithm, chosen.Reason)
		}
	}
}

func TestStepsOfReduce(t *testing.T) {
	verbs := map[coll.Action]string{coll.Sent: "send", coll.Received: "receive", coll.Reduced: "reduce"}
	for count, want := range map[int][]string{
		2: {"0 receive 3 0+2", "0 reduce 0 0+2", "1 send 0 0+2"},
		400: {"0 send 3 200+200", "0 receive 3 0+200", "0 reduce 0 0+200", "1 send 0 0+100", "1 receive 0 100+100",
			"1 reduce 0 100+100", "2 send 0 100+100"},
	} {
		var got []string
		for _, e := range observe(t, nil, mpitest.Job{Ranks: 4}, exercise{kind: coll.Reduce, count: count})[2] {
			if verb, ok := verbs[e.Action]; ok {
				got = append(got, fmt.Sprintf("%d %s %d %d+%d", e.Round, verb, e.Peer, e.First, e.Count))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("rank 2 with %d items:\n%s", count, diff)
		}
	}
}

// A trace joins each send to its receive, so the two must be reported alike on every path.
func TestSendsAndReceivesPairUp(t *testing.T) {
	for _, job := range []mpitest.Job{{Ranks: 3}, {Ranks: 10}, {Ranks: 6, RanksPerHost: 3}} {
		for _, kind := range boardKinds {
			var sent, received []string
			count := map[int]int{3: 9000, 10: 2, 6: 2}[job.Ranks]
			for _, events := range observe(t, new(arena), job, exercise{kind: kind, count: count, root: 1}) {
				if events[0].Action != coll.Chosen || events[len(events)-1].Action != coll.Finished || events[0].Shared != (job.RanksPerHost == 0) {
					t.Fatalf("%+v: the events run from %+v to %+v", job, events[0], events[len(events)-1])
				}
				for _, e := range events {
					if e.Action == coll.Sent {
						sent = append(sent, fmt.Sprint(e.Rank, e.Peer, e.Bytes))
					} else if e.Action == coll.Received {
						received = append(received, fmt.Sprint(e.Peer, e.Rank, e.Bytes))
					}
				}
			}
			slices.Sort(sent)
			slices.Sort(received)
			if sent == nil || !slices.Equal(sent, received) {
				t.Errorf("%s on %d ranks: sent %q, received %q", kind.Procedure(coll.Blocking), job.Ranks, sent, received)
			}
		}
	}
}

func TestShortCallsOfFewRanksPairUpOnTheBoard(t *testing.T) {
	for _, kind := range fewRanksKinds {
		for _, count := range []int{2, 127} { // with the second, only some ranks' blocks are short
			balance := map[string]int{}
			for _, events := range observe(t, new(arena), mpitest.Job{Ranks: 4}, exercise{kind: kind, count: count, root: 1}) {
				steps := events[1 : len(events)-1]
				if events[0].Action != coll.Chosen || events[len(events)-1].Action != coll.Finished || count == 2 && !events[0].Shared {
					t.Fatalf("%s: the events are %+v", kind.Procedure(coll.Blocking), events)
				}
				for _, e := range steps {
					switch e.Action {
					case coll.Sent:
						balance[fmt.Sprint(e.Rank, " to ", e.Peer)] += e.Bytes
					case coll.Received:
						balance[fmt.Sprint(e.Peer, " to ", e.Rank)] -= e.Bytes
					case coll.Chosen, coll.Finished:
						t.Errorf("%s begins or ends twice", kind.Procedure(coll.Blocking))
					}
				}
			}
			for pair, bytes := range balance {
				if bytes != 0 {
					t.Errorf("%s of %d: from %s, %d bytes more are sent than received", kind.Procedure(coll.Blocking), count, pair, bytes)
				}
			}
		}
	}
}
