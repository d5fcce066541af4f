package coll

// reduceOwnResult makes a short scan or reduce-scatter in one turn: ranks post their vectors, and each combines what its result needs.
func (b *board) reduceOwnResult(c *Call) {
	f, turn, in := &b.folding, b.takeTurns(1), c.In.Buffer
	f.begin(in, c.Out.Buffer, c.Op, everyone)
	from, to, operands := 0, in.Count, b.rank
	switch c.Kind {
	case ReduceScatterBlock:
		from, to, operands = b.rank*f.out.Count, (b.rank+1)*f.out.Count, b.size
	case Scan:
		operands++
	}
	b.postOperands(turn)
	if operands == 0 || !b.awaitPosts(turn, b.all[:operands]) {
		return
	}
	f.selectOperands(turn, in, 0, in.Count, from, to)
	if overlaps := c.inPlace && from > 0; operands > 1 && !overlaps {
		f.into(f.out, 0, operands, nil)
	} else if result := f.value(0, operands, nil, 0); b.err == nil {
		copyUnlessSame(f.out, result)
	}
	if !f.scans || b.rank == b.size-1 {
		b.allHaveBegun()
	}
	f.release()
}

func (b *board) postOperands(turn ticket) {
	f := &b.folding
	if f.scans && b.rank == b.size-1 {
		return
	}
	memory, ok := b.reserve(turn, f.in.Size())
	if !ok {
		return
	}
	f.in.Pack(memory, 0)
	b.post(turn)
	for reader := 0; b.observed && reader < b.size; reader++ {
		if f.scans && reader > b.rank {
			b.note(Sent, reader, turn, 0, f.in)
		} else if !f.scans && reader != b.rank {
			b.note(Sent, reader, turn, reader*f.out.Count, items(f.in, reader*f.out.Count, f.out.Count))
		}
	}
}
