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
