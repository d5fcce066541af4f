// Package autotune chooses between two ways to copy, by timing them.
package autotune

import (
	"math/bits"
	"time"
)

// BySize has a tuner for each size of job, a factor of four each.
type BySize [8]Tuner

// For returns the tuner for this many bytes.
func (t *BySize) For(bytes int) *Tuner { return &t[bits.Len(uint(bytes))/2%len(t)] }

// A Tuner finds by measurement which of two ways to do one job is the faster, and follows the machine as that changes.
type Tuner struct {
	calls int
	cost  [2]float64 // nanoseconds a byte; 0 before the first try

	// The latest call of PickByPeriod.
	at         time.Duration
	way, bytes int
}

const (
	callsInTrial  = 2 // the first finds the caches as the other way left them
	callsInPeriod = 128
)

// Pick returns the way, 0 or 1, for the next call.
func (c *Tuner) Pick() int {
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

// Record notes a call's time. A cost falls at once but rises slowly, since a call may have been interrupted.
func (c *Tuner) Record(way int, took time.Duration, bytes int) {
	cost := float64(took) / float64(bytes)
	if c.cost[way] != 0 {
		cost = min(cost, 1.25*c.cost[way])
	}
	c.cost[way] = cost
}

// PickByPeriod is Pick for a job that a loop repeats, and takes the time since its last call as the cost of that call's way.
// Way 1 has to win by a fifth, so it is chosen only where the job is much of the loop.
func (c *Tuner) PickByPeriod(now time.Duration, bytes int) int {
	if c.calls > 0 {
		c.Record(c.way, (now-c.at)*time.Duration(5+c.way)/5, c.bytes)
	}
	c.at, c.way, c.bytes = now, c.Pick(), bytes
	return c.way
}
