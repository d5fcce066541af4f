package coll

// dissemination is a barrier of ⌈log₂ size⌉ rounds: in each, a rank tells one twice as far away.
func (p *plan) dissemination() {
	for distance := 1; distance < p.size; distance *= 2 {
		p.send((p.rank+distance)%p.size, span{})
		p.receive((p.rank-distance+p.size)%p.size, span{})
		p.await()
	}
}
