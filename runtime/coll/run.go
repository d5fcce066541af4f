package coll

import (
	"cmp"

	"mpigo/runtime/datatype"
	"mpigo/runtime/engine"
	"mpigo/runtime/reduce"
)

// A run is a plan being carried out.
type run struct {
	team    *Team
	steps   []step // those still to do
	buffers [areas]datatype.Buffer
	op      *reduce.Op
	tag     int32
	pending []*engine.Request
	err     error
}

func (t *Team) newPlan() *plan { return &plan{rank: t.Rank, size: t.Members.Size()} }

func (t *Team) execute(p *plan, in, out datatype.Buffer, op *reduce.Op) error {
	p.await()
	r := run{team: t, steps: p.steps, op: op, tag: t.nextTag()}
	r.buffers = [areas]datatype.Buffer{in, out, datatype.Scratch(p.scratch, out.Type)}
	t.Engine.Await(r.advance, r.needs)
	return r.err
}

// advance does the steps that need no waiting, and reports whether those were all.
func (r *run) advance() bool {
	for ; len(r.steps) > 0; r.steps = r.steps[1:] {
		switch s, t := &r.steps[0], r.team; s.verb {
		case send:
			t.Engine.Send(r.newRequest(), t.Members.Peer(s.peer), r.envelope(t.Rank), r.buffer(s.from), false)
		case receive:
			t.Engine.Receive(r.newRequest(), r.envelope(s.peer), r.buffer(s.to))
		case combine:
			r.op.Apply(r.buffer(s.from), r.buffer(s.to))
		case move:
			datatype.Copy(r.buffer(s.to), r.buffer(s.from))
		case await:
			if !r.collect() {
				return false
			}
		}
	}
	return true
}

func (r *run) collect() bool {
	for ; len(r.pending) > 0 && r.pending[0].Done(); r.pending = r.pending[1:] {
		r.err = cmp.Or(r.err, r.pending[0].Truncation())
		r.team.Engine.Recycle(r.pending[0])
	}
	return len(r.pending) == 0
}

func (r *run) needs() (needs []engine.Need) {
	for _, request := range r.pending {
		needs = append(needs, request.Needs()...)
	}
	return needs
}

func (r *run) buffer(s span) datatype.Buffer { return r.buffers[s.area].Items(s.first, s.count) }

func (r *run) envelope(source int) engine.Envelope {
	return engine.Envelope{Context: r.team.Context, Source: int32(source), Tag: r.tag}
}

func (r *run) newRequest() *engine.Request {
	r.pending = append(r.pending, r.team.Engine.NewRequest())
	return r.pending[len(r.pending)-1]
}
