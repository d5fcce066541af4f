package engine

import (
	"slices"
	"testing"
	"time"
)

func TestOnlyARunOfSlowYieldsStopsYielding(t *testing.T) {
	const slow, quick, ms = 3 * time.Millisecond, time.Microsecond, time.Millisecond
	var w waiters
	var now time.Duration
	var noYieldTime []time.Duration
	for _, took := range []time.Duration{slow, slow, slow, quick, slow, slow, slow, slow, slow, slow, quick, slow} {
		w.judgeYield(now, now+took)
		now += took
		noYieldTime = append(noYieldTime, max(0, w.noYieldsUntil-now))
		now = max(now, w.noYieldsUntil)
	}
	if want := []time.Duration{0, 0, 0, 0, 0, 0, 0, 2 * ms, 4 * ms, 8 * ms, 0, 0}; !slices.Equal(noYieldTime, want) {
		t.Errorf("yields were done without for %v, want %v", noYieldTime, want)
	}
}
