package shm

import "slices"

// A rank polls only the rings that are in use. It marks one that has been idle for a whole sweep as dormant, and
// stops polling it a sweep later, so that a frame whose writer just missed the mark is still seen. A writer that finds the
// mark clears it, and announces the ring again. Only the reader sets the mark, and only on a ring that is not in its mailbox.
const (
	pollsPerSweep = 2048
	alwaysPolled  = 4 // so few rings are not worth a sweep
)

// notify follows each frame.
func (l *link) notify() {
	if l.dormant.Load() != 0 {
		l.reannounce()
	}
	l.reader.Ring()
}

func (l *link) reannounce() {
	if l.dormant.Swap(0) != 0 {
		l.announce()
	}
}

func (p *Provider) startPolling(in *inbound) {
	if !in.isPolled && !p.severed[in.peer] {
		in.isPolled = true
		p.polled = append(p.polled, in)
	}
}

func (p *Provider) sweep() {
	if len(p.polled) <= alwaysPolled {
		return
	}
	p.polled = slices.DeleteFunc(p.polled, func(in *inbound) bool {
		_, unread := in.peek()
		idle := in.position == in.swept && !unread
		in.swept = in.position
		switch {
		case !idle:
		case in.announced:
			in.isPolled = false
		default:
			in.announced = true
			in.dormant.Store(1)
		}
		return !in.isPolled
	})
}

// wakeMissed comes before a sleep, so that none depends on how long a store has taken to show.
func (p *Provider) wakeMissed() {
	if len(p.polled)+p.replaced == len(p.inbound) {
		return
	}
	for _, in := range p.inbound {
		if _, unread := in.peek(); unread {
			p.startPolling(in)
		}
	}
}
