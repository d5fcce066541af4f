package shm

// Gone asks about the exit first, since a peer that is still there may yet send.
func (l *link) Gone() bool {
	p := l.provider
	if !p.host.Exited(l.rank) || p.announcements.Load() != 0 {
		return false
	}
	for _, in := range p.inbound {
		if _, unread := in.peek(); unread && in.peer == p.peers[l.rank] {
			return false
		}
	}
	return true
}
