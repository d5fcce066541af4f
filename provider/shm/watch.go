package shm

import "sync/atomic"

// Watch lists the mailbox, and the next flag of each ring.
func (p *Provider) Watch(watch func(word *atomic.Uint64, value uint64) bool) bool {
	for _, in := range p.inbound {
		flag := in.flag(in.position)
		if value := flag.Load(); value>>32 == stamp(in.position) || !watch(flag, value) {
			return false
		}
	}
	return watch(p.news, 0)
}
