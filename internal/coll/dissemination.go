package coll

// dissemination is a barrier of ⌈log₂ size⌉ rounds: in each, a rank tells one twice as far away.
func (p planner) dissemination() {
	for distance := 1; distance < p.size; distance *= 2 {
		p.send(p.around(distance), span{})
		p.receive(p.around(-distance), span{})
		p.await()
	}
}
