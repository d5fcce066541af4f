package shm

import "slices"

// A writer may die at any instruction. A frame shows only with the one store of its flag, and a ring only with the one swap
// of its announcement, so a reader sees either whole or not at all. Nothing else waits for a writer.

// Sever stops polling a peer's rings, and those that it has yet to be seen to announce.
func (p *Provider) Sever(peer int) {
	if p.severed == nil {
		p.severed = map[int]bool{}
	}
	p.severed[peer] = true
	p.polled = slices.DeleteFunc(p.polled, func(in *inbound) bool { return in.peer == peer })
}
