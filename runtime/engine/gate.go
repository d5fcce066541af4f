package engine

import (
	"sync"
	"sync/atomic"
)

// A Gate admits one thread at a time to a process's MPI state. Until Share is called it assumes
// that there is only one, and costs a load. A thread leaves it while it waits and while it runs
// users' code, so state may change across either.
type Gate struct {
	shared atomic.Bool
	mu     sync.Mutex
	locked bool // by the thread that is inside
}

// Share turns the lock on for good. A thread that is inside takes it when it next comes in.
func (g *Gate) Share() { g.shared.Store(true) }

// Shared reports whether the lock is on.
func (g *Gate) Shared() bool { return g.shared.Load() }

// Enter waits until no other thread is inside.
func (g *Gate) Enter() {
	if g.shared.Load() {
		g.lock()
	}
}

//go:noinline
func (g *Gate) lock() {
	g.mu.Lock()
	g.locked = true
}

// Leave lets the next thread in.
func (g *Gate) Leave() {
	if g.locked {
		g.unlock()
	}
}

//go:noinline
func (g *Gate) unlock() {
	g.locked = false
	g.mu.Unlock()
}

// Outside runs users' code, which may call MPI or block.
func (g *Gate) Outside(f func()) {
	g.Leave()
	defer g.Enter()
	f()
}
