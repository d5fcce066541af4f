package coll

// binomialBcast doubles the ranks that have the data in each round.
func (p *plan) binomialBcast(data span, root int) {
	me, reach := (p.rank-root+p.size)%p.size, 1
	for reach < p.size && me&reach == 0 {
		reach *= 2
	}
	if me != 0 {
		p.receive((me-reach+root)%p.size, data)
		p.await()
	}
	for reach /= 2; reach > 0; reach /= 2 {
		if me+reach < p.size {
			p.send((me+reach+root)%p.size, data)
		}
	}
}

// binomialReduce combines every rank's data, in rank order, into rank 0's.
func (p *plan) binomialReduce(data span) {
	theirs := p.allocate(data.count)
	for reach := 1; reach < p.size; reach *= 2 {
		if p.rank&reach != 0 {
			p.send(p.rank-reach, data)
			p.await()
			return
		}
		if p.rank+reach < p.size {
			p.receive(p.rank+reach, theirs)
			p.await()
			p.combine(data, theirs)
			p.move(theirs, data)
		}
	}
}
