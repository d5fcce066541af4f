package engine

import (
	"errors"
	"syscall"

	"mpigo/internal/shmem"
	"mpigo/provider"
)

// Within a host, two copies through frames are faster than the kernel's single copy, as long as the sender
// is there to make its half. So a receiver takes a long message itself only while the sender is not waiting
// in MPI, a piece at a time, or when the ranks take turns at a core.

const (
	firstCopy, longestCopy = 32 << 10, 1 << 20
	// senderGrace is how often a sender is looked for, about a microsecond: its wait may follow at once.
	senderGrace = 40
)

// copyDirectly takes as much of the start of an offered message as suits, and returns how much.
func (e *Engine) copyDirectly(p *Peer, address uint64, into []byte) (copied int) {
	copier := e.copier(p)
	if copier == nil || !e.crowded && comesToWait(copier) {
		return 0
	}
	for copied < len(into) {
		n := len(into) - copied
		if !e.crowded {
			n = min(n, max(firstCopy, min(2*copied, longestCopy)))
		}
		if err := copier.Read(address+uint64(copied), into[copied:][:n]); err != nil {
			p.noDirect = !errors.Is(err, syscall.EFAULT) // frames will show whose buffer is bad
			break
		}
		copied += n
		if copier.Waiting() {
			break
		}
	}
	return copied
}

func comesToWait(sender provider.Copier) bool {
	for range senderGrace {
		if sender.Waiting() {
			return true
		}
		shmem.Pause()
	}
	return false
}

func (e *Engine) copier(p *Peer) provider.Copier {
	if p.link == nil {
		e.dial(p)
	}
	if copier, ok := p.link.(provider.Copier); ok && !p.noDirect {
		return copier
	}
	return nil
}

// showWaiting tells the host's ranks whether this one is in a wait, if any of them could care.
func (e *Engine) showWaiting(waiting bool) {
	if e.shownWaiting != waiting && (!waiting || len(e.transfers)+len(e.backlogged) != 0) {
		e.changeWaiting(waiting)
	}
}

func (e *Engine) changeWaiting(waiting bool) {
	e.shownWaiting = waiting
	if e.waitPublisher != nil {
		e.waitPublisher.ShowWaiting(waiting)
	}
}
