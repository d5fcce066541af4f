package coll

// An area is one of the buffers of a call.
type area uint8

const (
	input area = iota
	output
	scratch
	areas
)

// A span is a range of items in an area.
type span struct {
	area         area
	first, count int
}

type verb uint8

const (
	send    verb = iota // from to peer
	receive             // to from peer
	combine             // to = from op to
	move                // to = from
	await               // all sends and receives so far
)

type step struct {
	verb     verb
	peer     int
	from, to span
}

// A plan is one rank's part in an algorithm.
type plan struct {
	rank, size int
	steps      []step
	scratch    int // items
}

func (p *plan) send(peer int, from span) {
	p.steps = append(p.steps, step{verb: send, peer: peer, from: from})
}
func (p *plan) receive(peer int, to span) {
	p.steps = append(p.steps, step{verb: receive, peer: peer, to: to})
}
func (p *plan) combine(from, to span) {
	p.steps = append(p.steps, step{verb: combine, from: from, to: to})
}
func (p *plan) move(from, to span) { p.steps = append(p.steps, step{verb: move, from: from, to: to}) }
func (p *plan) await()             { p.steps = append(p.steps, step{verb: await}) }

func (p *plan) allocate(count int) span {
	p.scratch += count
	return span{scratch, p.scratch - count, count}
}
