package coll

// ringAllgather passes each rank's block of the output once round the ranks.
func (p *plan) ringAllgather(count int) {
	block := func(rank int) span { return span{output, (rank + p.size) % p.size * count, count} }
	for round := range p.size - 1 {
		p.send((p.rank+1)%p.size, block(p.rank-round))
		p.receive((p.rank-1+p.size)%p.size, block(p.rank-round-1))
		p.await()
	}
}
