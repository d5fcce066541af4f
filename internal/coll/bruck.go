package coll

// bruckAllgather doubles the blocks that a rank has, its own and those after it, in each of
// ⌈log₂ size⌉ rounds. Blocks of different sizes, which may lie anywhere, travel packed.
func (p planner) bruckAllgather(in, out span) {
	row := out
	if p.key.kind == Allgatherv {
		p.measures[scratch] = inShares
		row = p.allocate(p.size)
	}
	// A range that passes the last rank is two messages.
	each := func(transfer func(int, span), peer, first, count int) {
		transfer(peer, row.part(first, min(first+count, p.size)))
		if first+count > p.size {
			transfer(peer, row.part(0, first+count-p.size))
		}
	}
	p.move(row.block(p.rank), in)
	for distance := 1; distance < p.size; distance *= 2 {
		count := min(distance, p.size-distance)
		each(p.send, p.around(-distance), p.rank, count)
		each(p.receive, p.around(distance), p.around(distance), count)
		p.await()
	}
	for rank := range p.size {
		p.move(out.block(rank), row.block(rank))
	}
}

// bruckAlltoall takes ⌈log₂ size⌉ rounds: a block hops by each power of two in the distance to its rank.
func (p planner) bruckAlltoall(in, out span) {
	leaving, arriving := p.allocate(p.size/2), p.allocate(p.size/2)
	// The block that goes a distance rests where the one that comes as far will end.
	rest := func(distance int) span { return out.block(p.around(-distance)) }
	p.move(rest(0), in.block(p.rank))
	for hop := 1; hop < p.size; hop *= 2 {
		var distances []int
		for distance := hop; distance < p.size; distance = (distance + 1) | hop {
			from := rest(distance)
			if distance&(hop-1) == 0 {
				from = in.block(p.around(distance))
			}
			p.move(leaving.block(len(distances)), from)
			distances = append(distances, distance)
		}
		p.send(p.around(hop), leaving.part(0, len(distances)))
		p.receive(p.around(-hop), arriving.part(0, len(distances)))
		p.await()
		for i, distance := range distances {
			p.move(rest(distance), arriving.block(i))
		}
	}
}
