package coll

import "mpigo/internal/datatype"

// Collectives that only move blocks take device memory as it is, since messages, cells and copies all do.
// Reductions compute on the host, so they run on a mirror of their buffers.

// locate marks the sides of a checked call that lie in device memory.
func (t *Team) locate(c *Call) {
	for _, s := range [...]*Side{&c.In, &c.Out} {
		if !s.varied {
			s.Buffer = s.Locate(t.Devices)
			continue
		}
		for i := 0; i < len(s.Counts) && !s.OnDevice(); i++ {
			block := s.blocks(i, 1).Locate(t.Devices)
			if block.OnDevice() {
				s.Buffer = block.At(s.Base, s.Count, s.Type)
			}
			if s.Types == nil && block.Size() > 0 {
				break // the blocks of a v form are parts of one array
			}
		}
	}
}

func (c *Call) onDevice() bool { return c.In.OnDevice() || c.Out.OnDevice() }

// A mirror is what a reduction has in host memory in place of its buffers on a device.
type mirror struct {
	active  bool
	in, out datatype.Buffer // the program's
	memory  [2][]byte
}

// begin copies the operands to the host, and has the call use those.
func (m *mirror) begin(c *Call, pool *scratchPool) {
	in, out := c.In.Buffer, c.Out.Buffer
	*m = mirror{in: in, out: out}
	hostIn, hostOut := in, out
	if in.OnDevice() {
		hostIn, m.memory[input] = pool.borrow(in.Count, in.Type)
		datatype.Copy(hostIn, in)
	}
	switch {
	case in.OnDevice() && in.Base == out.Base:
		hostOut = hostIn.Items(0, out.Count)
	case out.OnDevice():
		hostOut, m.memory[output] = pool.borrow(out.Count, out.Type)
	}
	c.In.Buffer, c.Out.Buffer, m.active = hostIn, hostOut, true
}

// end copies the result to the device, if there is one, and gives the call its own buffers back.
func (m *mirror) end(c *Call, pool *scratchPool, succeeded bool) {
	result := c.Out.Buffer
	c.In.Buffer, c.Out.Buffer = m.in, m.out
	if succeeded && m.out.OnDevice() {
		datatype.Copy(m.out, result)
	}
	pool.giveBack(m.memory[input])
	pool.giveBack(m.memory[output])
	*m = mirror{}
}

// runMirrored makes a blocking reduction on host copies of its buffers, of which one is on a device.
func (b *board) runMirrored(c *Call, s stamp) error {
	var m mirror
	m.begin(c, &b.team.scratch)
	err := b.run(c, s)
	m.end(c, &b.team.scratch, err == nil)
	return err
}

// prefersMessages reports, alike on all ranks, whether a call's blocks are better sent from device to device than
// through the cells. The ranks ask each other only if there are so many turns that each will wait for the others anyway.
func (b *board) prefersMessages(c *Call) bool {
	if c.bytes <= smallestPiece || c.Kind.reduces() {
		return false
	}
	d := blockMoveOf(c)
	if _, turns := b.cut(&d); turns <= cellsInRing {
		return false
	}
	const onDevice, onHost = unable + 1, unable + 2
	vote := uint64(onHost)
	if c.onDevice() {
		vote = onDevice
	}
	return b.allPost(b.takeTurns(1), vote) == onDevice
}
