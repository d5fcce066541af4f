package host

import (
	"sync/atomic"
	"time"
)

// A thread that goes back to C just as a collection begins can keep its processor unnoticed. Go's monitor
// takes that away at its next look, but during a collection it sleeps until the next timer, for up to a
// minute. So a timer is kept pending while threads run Go, and none once the program only computes.
var monitor struct {
	inGo    atomic.Int64 // threads, and the resident while it is awake
	left    atomic.Bool  // one has left since the last tick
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

func enteredGo() {
	monitor.inGo.Add(1)
	if !monitor.ticking.Load() {
		startTicking()
	}
}

func leavingGo() {
	if !monitor.left.Load() {
		monitor.left.Store(true)
	}
	monitor.inGo.Add(-1)
}

func startTicking() {
	if !monitor.ticking.Swap(true) {
		scheduleTick()
	}
}

func scheduleTick() {
	monitor.spare.Reset(2 * monitorTick)
	monitor.tick.Reset(monitorTick)
}

func tickMonitor() {
	monitor.ticking.Store(false)
	if monitor.inGo.Load() > 0 || monitor.left.Swap(false) {
		startTicking()
	}
}
