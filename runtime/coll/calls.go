package coll

import (
	"mpigo/runtime/datatype"
	"mpigo/runtime/reduce"
)

// Barrier returns when every member has called it.
func (t *Team) Barrier() error {
	p, nothing := t.newPlan(), datatype.OfBytes(nil)
	p.dissemination()
	return t.execute(p, nothing, nothing, nil)
}

// Bcast copies root's buffer to every member's.
func (t *Team) Bcast(b datatype.Buffer, root int) error {
	p := t.newPlan()
	p.binomialBcast(span{output, 0, b.Count}, root)
	return t.execute(p, b, b, nil)
}

// Allreduce leaves the members' inputs, combined in rank order, in every output. in may be out.
func (t *Team) Allreduce(in, out datatype.Buffer, op *reduce.Op) error {
	p, all := t.newPlan(), span{output, 0, out.Count}
	p.move(span{input, 0, in.Count}, all)
	p.binomialReduce(all)
	p.binomialBcast(all, 0)
	return t.execute(p, in, out, op)
}

// Allgather leaves every member's input in its block of every output. out is the first block.
func (t *Team) Allgather(in, out datatype.Buffer) error {
	p := t.newPlan()
	p.move(span{input, 0, in.Count}, span{output, t.Rank * out.Count, out.Count})
	p.ringAllgather(out.Count)
	return t.execute(p, in, out, nil)
}
