package coll

// An area is one of the buffers of a call.
type area uint8

const (
	input area = iota
	output
	scratch
	areas
)

// A measure says what the numbers in an area's spans count. Each call gives them their sizes.
type measure uint8

const (
	inBlocks    measure = iota // a rank's block each; in the scratch, as large as one
	inFractions                // parts of a vector, whole of them in each
	inShares                   // the ranks' shares of a vector, which may differ
	inMirrors                  // the scratch holds one block, packed, and is as long as that block of the output
)

const (
	fractionBits = 20
	whole        = 1 << fractionBits
)

// A span is a range of an area.
type span struct {
	area         area
	first, count int
}

// part returns the range from lo to hi of s.
func (s span) part(lo, hi int) span { return span{s.area, s.first + lo, hi - lo} }

// piece returns the pieces from lo to hi of s, when it is cut into n.
func (s span) piece(lo, hi, n int) span { return s.part(lo*s.count/n, hi*s.count/n) }

func (s span) block(i int) span { return span{s.area, s.first + i, 1} }

type verb uint8

const (
	send    verb = iota // from to peer
	receive             // to from peer
	combine             // to = from op with
	move                // to = from
	await               // all sends and receives so far
)

type step struct {
	verb           verb
	remote         bool // peer is a rank of the other group
	peer           int
	from, with, to span
}

type planKey struct {
	kind      Kind
	algorithm algorithm
	scope     scope
	staged    bool // a broadcast that is cut into bytes, of a buffer with gaps
	inPlace   bool // a reduce-scatter whose result may overlap its share of the input
	root      int
}

// number is the key in one word, which a map finds several times as fast.
func (k planKey) number() uint64 {
	n := uint64(k.root)<<32 | uint64(k.kind)<<24 | uint64(k.algorithm)<<16 | uint64(k.scope)<<8
	if k.staged {
		n |= 1
	}
	if k.inPlace {
		n |= 2
	}
	return n
}

// A plan is one rank's part in an algorithm.
type plan struct {
	key      planKey
	steps    []step
	measures [areas]measure
	scratch  int  // in its measure
	sparse   bool // empty blocks are not sent
}

// A planner writes a plan for the ranks of a team, or for some of them, which it numbers from 0.
type planner struct {
	*plan
	rank, size int
	ranks      []int // the team's rank for each; nil if they are the same
	remote     bool  // peers are ranks of the other group
}

func (p planner) transfer(s step) {
	s.remote = p.remote
	if p.ranks != nil {
		s.peer = p.ranks[s.peer]
	}
	p.steps = append(p.steps, s)
}

func (p planner) send(peer int, from span)  { p.transfer(step{verb: send, peer: peer, from: from}) }
func (p planner) receive(peer int, to span) { p.transfer(step{verb: receive, peer: peer, to: to}) }

// exchange is one round with one peer.
func (p planner) exchange(peer int, from, to span) {
	p.send(peer, from)
	p.receive(peer, to)
	p.await()
}

// combine sets to = from op with. If to is from, with must be scratch that is no longer needed.
func (p *plan) combine(to, from, with span) {
	p.steps = append(p.steps, step{verb: combine, from: from, with: with, to: to})
}

// merge combines this rank's operand with one that it has received, the lower ranks' first.
func (p *plan) merge(to, mine, theirs span, theirsAreLower bool) {
	if theirsAreLower {
		p.combine(to, theirs, mine)
	} else {
		p.combine(to, mine, theirs)
	}
}

func (p *plan) move(to, from span) {
	if to != from {
		p.steps = append(p.steps, step{verb: move, from: from, to: to})
	}
}

// await ends a round, if anything has been started in it.
func (p *plan) await() {
	for i := len(p.steps) - 1; i >= 0 && p.steps[i].verb != await; i-- {
		if p.steps[i].verb <= receive {
			p.steps = append(p.steps, step{verb: await})
			return
		}
	}
}

func (p *plan) allocate(count int) span {
	p.scratch += count
	return span{scratch, p.scratch - count, count}
}

// once returns a function that allocates on its first call, so that a leaf of a tree needs no scratch.
func (p *plan) once(count int) func() span {
	var s span
	return func() span {
		if s.area != scratch {
			s = p.allocate(count)
		}
		return s
	}
}

// around returns the rank this far from p's, on a circle.
func (p planner) around(distance int) int { return ((p.rank+distance)%p.size + p.size) % p.size }

// planFor returns the plan of a call, which it writes on first use.
func (t *Team) planFor(c *Call, how choice) *plan {
	key := planKey{kind: c.Kind, algorithm: how.algorithm, scope: how.scope, root: c.Root}
	key.inPlace = c.inPlace && how.algorithm == pairwise
	if how.algorithm == scatterAllgather {
		_, contiguous := c.Out.Contiguous()
		key.staged = !contiguous
	}
	if p := t.latest[c.Kind]; p != nil && p.key == key {
		return p
	}
	p := t.plans[key.number()]
	if p == nil {
		p = t.write(key)
		if t.plans == nil {
			t.plans = map[uint64]*plan{}
		}
		t.plans[key.number()] = p
	}
	t.latest[c.Kind] = p
	return p
}
