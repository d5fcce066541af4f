package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"mpigo/runtime/shmem"
)

// A Gate admits one thread at a time to a process's MPI state. Until Share is called it assumes
// that there is only one, and costs no locked instruction. A thread leaves it while it waits and
// while it runs users' code, so state may change across either.
type Gate struct {
	shared atomic.Bool
	alone  atomic.Uint64 // 1 while a thread that came before Share is inside
	mu     sync.Mutex
	locked bool // by the thread that is inside
}

// Share turns the lock on for good. Any thread may call it, even while another is inside.
func (g *Gate) Share() {
	if !g.shared.Swap(true) {
		// Enter has no fence between its store and its load, so the store is given time to show.
		for began := time.Now(); time.Since(began) < armedTime; {
		}
	}
}

// Shared reports whether the lock is on.
func (g *Gate) Shared() bool { return g.shared.Load() }

// Enter waits until no other thread is inside.
func (g *Gate) Enter() {
	if !g.EnterAlone() {
		g.lock()
	}
}

// EnterAlone enters unless the lock is on, and is inlined.
func (g *Gate) EnterAlone() bool {
	if !g.shared.Load() {
		if shmem.Publish(&g.alone, 1); !g.shared.Load() {
			return true
		}
		g.alone.Store(0)
	}
	return false
}

//go:noinline
func (g *Gate) lock() {
	g.mu.Lock()
	for g.alone.Load() != 0 {
		time.Sleep(10 * time.Microsecond)
	}
	g.locked = true
}

// Leave lets the next thread in.
func (g *Gate) Leave() {
	if g.locked {
		g.unlock()
	} else {
		shmem.Publish(&g.alone, 0)
	}
}

//go:noinline
func (g *Gate) unlock() {
	g.locked = false
	g.mu.Unlock()
}

// Outside runs f, such as users' code that may call MPI or block, with other threads let in.
// A program with one goroutine need not have entered.
func (g *Gate) Outside(f func()) {
	if g.locked || g.alone.Load() != 0 {
		g.Leave()
		defer g.Enter()
	}
	f()
}
