package engine

import (
	"errors"
	"syscall"

	"mpigo/internal/autotune"
	"mpigo/internal/shmem"
	"mpigo/provider"
)

// A receiver on the sender's host may take a long message itself, by the kernel's single copy. It does so while the sender
// is not waiting in MPI, a piece at a time, and when the ranks take turns at a core. If the sender is there to make its half,
// two copies through frames are mostly faster, but not on every processor, nor from a buffer that is still in the
// receiver's cache from the last time. So then the receiver times both.
const (
	byKernel = 1 // the tuners' second way

	firstCopy, longestCopy = 32 << 10, 1 << 20
	// senderGrace is how often a sender is looked for, about a microsecond: its wait may follow at once.
	senderGrace = 40
)

// copyDirectly takes as much of the start of an offered message as suits, and returns how much.
func (e *Engine) copyDirectly(p *Peer, address uint64, into []byte) (copied int) {
	copier := e.copier(p)
	switch {
	case copier == nil:
		return 0
	case e.crowded || e.kernelIsFaster(p, len(into)):
		return p.read(copier, address, into)
	case comesToWait(copier):
		return 0
	}
	for copied < len(into) {
		n := min(len(into)-copied, max(firstCopy, min(2*copied, longestCopy)))
		n = p.read(copier, address+uint64(copied), into[copied:][:n])
		copied += n
		if n == 0 || copier.Waiting() {
			break
		}
	}
	return copied
}

// read returns how many bytes the kernel has copied: all or none.
func (p *Peer) read(copier provider.Copier, address uint64, into []byte) int {
	if err := copier.Read(address, into); err != nil {
		p.noDirect = !errors.Is(err, syscall.EFAULT) // frames will show whose buffer is bad
		return 0
	}
	return len(into)
}

// kernelIsFaster judges each way by the time until the peer's next such message. The copy's own time would miss
// that the kernel's slows the sender's next writes to its buffer, and that frames cost the sender a copy.
func (e *Engine) kernelIsFaster(p *Peer, size int) bool {
	if p.copyTuners == nil {
		p.copyTuners = new(autotune.BySize)
	}
	return p.copyTuners.For(size).PickByPeriod(e.waiting.clock(), size) == byKernel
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

// MayCopyOnce reports whether a message is long and near enough for the kernel's copy, which only a rendezvous can use.
func (e *Engine) MayCopyOnce(p *Peer, size int) bool {
	return size > e.directLimit && !e.crowded && p.ID != e.config.Rank && e.copier(p) != nil
}
