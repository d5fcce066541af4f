package coll

import "time"

// An autotuner finds by measurement which of two ways to do one job is the faster, and follows the machine as that changes.
type autotuner struct {
	calls int
	cost  [2]float64 // nanoseconds a byte; 0 before the first try
}

const (
	callsInTrial  = 2 // the first finds the caches as the other way left them
	callsInPeriod = 64
)

// pick returns the way, 0 or 1, for the next call.
func (c *autotuner) pick() int {
	call, best := c.calls, 0
	c.calls++
	if call < 2*callsInTrial {
		return call / callsInTrial
	}
	if c.cost[1] < c.cost[0] {
		best = 1
	}
	if call%callsInPeriod < callsInTrial {
		return 1 - best
	}
	return best
}

// record notes a call's time. A cost falls at once but rises slowly, since a call may have been interrupted.
func (c *autotuner) record(way int, took time.Duration, bytes int) {
	cost := float64(took) / float64(bytes)
	if c.cost[way] != 0 {
		cost = min(cost, 1.25*c.cost[way])
	}
	c.cost[way] = cost
}
