package host

import (
	"sync/atomic"
	"time"
)

// A thread that goes back to C just as a collection begins can keep its processor unnoticed. Go's monitor
// takes that away at its next look, but during a collection it sleeps until the next timer, for up to a
// minute. So a timer is kept pending while threads run Go, and none once the program only computes.
var monitor struct {
	left    atomic.Bool // a thread has left Go since the last tick
	ticking atomic.Bool
	tick    *time.Timer
	spare   *time.Timer // pending also in the moment in which tick has fired
}

const monitorTick = 100 * time.Millisecond

func init() {
	monitor.tick, monitor.spare = time.AfterFunc(time.Hour, tickMonitor), time.AfterFunc(time.Hour, func() {})
	monitor.tick.Stop()
	monitor.spare.Stop()
}

func keepMonitorAwake() {
	if !monitor.ticking.Load() && !monitor.ticking.Swap(true) {
		scheduleTick()
	}
}

func scheduleTick() {
	monitor.spare.Reset(2 * monitorTick)
	monitor.tick.Reset(monitorTick)
}

func tickMonitor() {
	monitor.ticking.Store(false)
	if presence.inGo.Load() > 0 || monitor.left.Swap(false) {
		keepMonitorAwake()
	}
}
