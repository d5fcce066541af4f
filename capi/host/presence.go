package host

import (
	"sync"
	"sync/atomic"
	"time"
)

// The program is away when no thread has been in Go for a tick. A thread that enters counts itself and
// then reads away; whoever declares the absence sets away and then reads the count. So one sees the other.
var presence struct {
	inGo   atomic.Int64 // threads, and the resident while it is awake
	away   atomic.Bool
	change sync.Mutex // held while the server is told

	// For calls by cgo. The resident has its keeper to watch the time.
	entered  atomic.Bool // since the last look
	watching atomic.Bool
	look     *time.Timer
}

const presenceTick = 8 * time.Millisecond

func init() {
	presence.look = time.AfterFunc(time.Hour, lookForAbsence)
	presence.look.Stop()
}

func enteredGo() {
	presence.inGo.Add(1)
	keepMonitorAwake()
	if presence.away.Load() {
		comeBack()
	}
}

func leavingGo() {
	setOnce(&presence.entered)
	setOnce(&monitor.left)
	if presence.inGo.Add(-1) == 0 {
		watchForAbsence()
	}
}

// residentRests counts the resident out. It has been idle for a tick already, so with no other thread in Go the program is away at once.
func residentRests() {
	setOnce(&monitor.left)
	if presence.inGo.Add(-1) == 0 {
		goAway()
	}
}

// setOnce spares threads that all call from all writing one line.
func setOnce(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}

func watchForAbsence() {
	if !presence.watching.Load() && !presence.watching.Swap(true) {
		presence.entered.Store(false)
		presence.look.Reset(presenceTick)
	}
}

func lookForAbsence() {
	presence.watching.Store(false)
	server.Ticks.Or(TickBit)
	switch {
	case presence.inGo.Load() > 0: // the last to leave starts the watch again
	case presence.entered.Load():
		watchForAbsence()
	default:
		goAway()
	}
}

func goAway() {
	presence.change.Lock()
	defer presence.change.Unlock()
	if presence.away.Swap(true) {
		return
	}
	if presence.inGo.Load() == 0 {
		server.Away()
	} else {
		presence.away.Store(false)
	}
}

func comeBack() {
	presence.change.Lock()
	defer presence.change.Unlock()
	if presence.away.Load() {
		server.Back()
		presence.away.Store(false)
	}
}

// Alone reports whether the call at hand is the only one that is under way.
func Alone() bool { return presence.inGo.Load() == 1 }
