package autotune

import (
	"testing"
	"time"
)

// play returns how often each way is picked in four periods, at these times a call.
func play(c *Tuner, times [2]time.Duration) (picks [2]int) {
	for range 4 * callsInPeriod {
		way := c.Pick()
		picks[way]++
		c.Record(way, times[way], 1000)
	}
	return picks
}

func TestTunerFollowsTheFasterWay(t *testing.T) {
	var c Tuner
	for _, phase := range []struct {
		times  [2]time.Duration
		slower int
		most   int
	}{
		{[2]time.Duration{300, 200}, 0, 4 * callsInTrial},
		{[2]time.Duration{100, 200}, 1, 4 * callsInTrial},
		{[2]time.Duration{400, 200}, 0, 4*callsInTrial + 4},
	} {
		if picks := play(&c, phase.times); picks[phase.slower] > phase.most || picks[phase.slower] == 0 {
			t.Errorf("at times %v the ways were picked %v times", phase.times, picks)
		}
	}
}

func TestTunerForgivesAnInterruptedCall(t *testing.T) {
	var c Tuner
	play(&c, [2]time.Duration{100, 200})
	c.Record(0, time.Second, 1000)
	if picks := play(&c, [2]time.Duration{100, 200}); picks[1] != 4*callsInTrial {
		t.Errorf("the ways were picked %v times", picks)
	}
}

func TestTheSecondWayMustShortenTheWholeLoop(t *testing.T) {
	for _, c := range []struct {
		periods [2]time.Duration
		want    int
	}{{[2]time.Duration{200, 100}, 1}, {[2]time.Duration{200, 180}, 0}, {[2]time.Duration{9200, 9100}, 0}} {
		var tuner Tuner
		var now time.Duration
		var picks [2]int
		for range 4 * callsInPeriod {
			way := tuner.PickByPeriod(now, 1000)
			picks[way]++
			now += c.periods[way]
		}
		if picks[1-c.want] > 5*callsInTrial {
			t.Errorf("with periods %v the ways were picked %v times", c.periods, picks)
		}
	}
}
