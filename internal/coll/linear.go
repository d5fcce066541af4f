package coll

// linearWindow bounds the peers that a rank has transfers open with in an all-to-all.
const linearWindow = 32

// linearGather sends each block straight to the root.
func (p planner) linearGather(in, out span, root int) {
	if p.rank != root {
		p.send(root, in)
		return
	}
	for distance := 1; distance < p.size; distance++ {
		p.receive(p.around(distance), out.block(p.around(distance)))
	}
	p.move(out.block(root), in)
}

// linearScatter sends each block straight from the root.
func (p planner) linearScatter(in, out span, root int) {
	if p.rank != root {
		p.receive(root, out)
		return
	}
	for distance := 1; distance < p.size; distance++ {
		p.send(p.around(distance), in.block(p.around(distance)))
	}
	p.move(out, in.block(root))
}

// linearAlltoall sends each block straight to its rank, window of them in a round, each rank
// starting with a different peer.
func (p planner) linearAlltoall(in, out span, window int) {
	for distance := 1; distance < p.size; distance++ {
		p.send(p.around(distance), in.block(p.around(distance)))
		p.receive(p.around(-distance), out.block(p.around(-distance)))
		if distance%window == 0 && distance+1 < p.size {
			p.await()
		}
	}
	p.move(out.block(p.rank), in.block(p.rank))
}
