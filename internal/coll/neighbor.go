package coll

// neighbors exchanges with all neighbours in one round. Several edges between two ranks match in
// order, so a grid's receives are posted upper first: the first send, downwards, arrives from above.
func (p planner) neighbors(n *Neighbors, in, out span) {
	for i := range n.Sources {
		if n.Cartesian {
			i ^= 1
		}
		if n.Sources[i] != NoRank {
			p.receive(n.Sources[i], out.block(i))
		}
	}
	for i, destination := range n.Destinations {
		if p.key.kind <= NeighborAllgatherv {
			i = 0
		}
		if destination != NoRank {
			p.send(destination, in.block(i))
		}
	}
}
