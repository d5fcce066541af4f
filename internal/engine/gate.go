package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"mpigo/internal/shmem"
)

// A Gate admits one thread at a time to a process's MPI state. A thread leaves it while it waits
// and while it runs users' code, so state may change across either.
//
// One caller is favoured: a C program's resident goroutine, or whoever calls Enter before Share.
// Once it has had the mutex to itself for a while, it marks the gate as open, and from then on passes
// with no locked instruction: it sets inside, and then reads open. Any other caller takes the mutex,
// clears open, has every thread fenced, and waits until inside is clear. So one of the two sees the other.
type Gate struct {
	inside        atomic.Uint64 // 1 while the favoured caller is in without the mutex
	open          atomic.Bool   // written under the mutex
	shared        atomic.Bool
	hasGoroutines atomic.Bool  // its callers are a Go program's, and may share one thread
	wanted        atomic.Int32 // callers of EnterShared that wait

	mu       sync.Mutex
	holder   holder
	streak   int // the favoured caller's entries since another's
	patience int // the streak that opens the gate; it doubles with each closing, which takes microseconds
}

// A holder is who has the mutex.
type holder uint8

const (
	nobody holder = iota
	favoured
	another
	backgroundGoroutine // for a program that is away
)

const leastPatience, mostPatience = 64, 1 << 16

// Share ends the favour for callers of Enter. Any thread may call it, even while another is inside.
func (g *Gate) Share() { g.shared.Store(true) }

// Contended reports whether another thread has come lately, so that the one inside should let it in soon.
func (g *Gate) Contended() bool { return !g.open.Load() && g.shared.Load() }

// Enter waits until no other thread is inside.
func (g *Gate) Enter() {
	if g.shared.Load() {
		g.lock(another)
	} else {
		g.EnterFavoured()
	}
}

// EnterShared enters by the mutex, and ends the favour for good. It is for the goroutines of a Go program.
func (g *Gate) EnterShared() {
	if !g.hasGoroutines.Load() {
		g.Share()
		g.hasGoroutines.Store(true)
	}
	g.wanted.Add(1)
	g.lock(another)
	g.wanted.Add(-1)
}

// EnterFavoured lets the favoured caller in: with plain stores if the gate is open, and else by the mutex.
func (g *Gate) EnterFavoured() {
	if !g.TryEnterFavoured() {
		g.lockAsFavoured()
	}
}

// TryEnterFavoured enters if that takes no lock, and is inlined.
func (g *Gate) TryEnterFavoured() bool {
	shmem.Publish(&g.inside, 1)
	if !g.open.Load() {
		g.inside.Store(0)
		return false
	}
	return true
}

func (g *Gate) lockAsFavoured() {
	g.mu.Lock()
	g.holder = favoured
	g.streak++
	if g.streak > g.patience && shmem.CanFenceThreads() {
		g.open.Store(true)
	}
}

func (g *Gate) lock(who holder) {
	g.mu.Lock()
	if g.open.Load() {
		g.open.Store(false)
		g.patience = min(max(2*g.patience, leastPatience), mostPatience)
		shmem.FenceThreads()
		g.awaitFavoured()
	}
	g.holder, g.streak = who, 0
}

// closeUnused closes the gate while no thread is in it, which takes no fence, and reports whether it was open.
func (g *Gate) closeUnused() (wasOpen bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.open.Swap(false)
}

// reopen undoes closeUnused, after running f inside the gate.
func (g *Gate) reopen(wasOpen bool, f func()) {
	g.lock(another)
	f()
	g.open.Store(wasOpen)
	g.unlock()
}

// awaitFavoured is brief: a caller that waits inside sees Contended at its next poll.
func (g *Gate) awaitFavoured() {
	const spins = 200
	for looks := 0; g.inside.Load() != 0; looks++ {
		shmem.Pause()
		if looks > spins {
			time.Sleep(min(time.Duration(looks-spins)*10*time.Microsecond, time.Millisecond))
		}
	}
}

// Leave lets the next thread in.
func (g *Gate) Leave() {
	if g.holder != nobody {
		g.unlock()
	} else {
		shmem.Publish(&g.inside, 0)
	}
}

//go:noinline
func (g *Gate) unlock() {
	g.holder = nobody
	g.mu.Unlock()
}

// Outside runs f, such as users' code that may call MPI or block, with other threads let in.
func (g *Gate) Outside(f func()) {
	defer g.Return(g.StepOut())
	f()
}

// A Pass says how a thread had entered.
type Pass holder

// StepOut lets other threads in, and returns what this one needs to come back as it was.
// A program with one goroutine need not have entered.
func (g *Gate) StepOut() Pass {
	who := g.holder
	if who == nobody && g.inside.Load() == 0 {
		return Pass(nobody)
	}
	g.Leave()
	return Pass(max(who, favoured))
}

// Return enters again in the way that the thread had entered before StepOut.
func (g *Gate) Return(p Pass) {
	if holder(p) == favoured {
		g.EnterFavoured()
	} else if holder(p) != nobody {
		g.lock(holder(p))
	}
}
