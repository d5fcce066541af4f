package mpi

import (
	"cmp"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
)

// ReduceLocal sets inout[i] = in[i] op inout[i] for two buffers of one count and type.
func ReduceLocal(in, inout datatype.Buffer, op *reduce.Op) error {
	if in.Plain() && inout.Plain() && in.Count == inout.Count && in.Type == inout.Type && in.Base != inout.Base && in.Base != InPlace && inout.Base != InPlace {
		if kernel := op.Kernel(in.Type); kernel != nil {
			kernel(inout.Base, in.Base, inout.Base, in.Count)
			return nil
		}
	}
	return reduceLocalClosely(in, inout, op)
}

func reduceLocalClosely(in, inout datatype.Buffer, op *reduce.Op) error {
	if err := cmp.Or(in.Check(), inout.Check()); err != nil {
		return err
	}
	switch {
	case in.Count != inout.Count || in.Type != inout.Type:
		return mpierr.Arg.New("the two buffers differ in count or type")
	case in.Base == InPlace || inout.Base == InPlace:
		return mpierr.Buffer.New("MPI_IN_PLACE is not allowed here")
	case in.Base == inout.Base && in.Base != nil && in.Size() > 0:
		return mpierr.Buffer.New("the two buffers are the same memory")
	case op.AccumulateOnly():
		return mpierr.Op.New("%s serves one-sided accumulates only", op)
	}
	err := op.Check(in.Type)
	if err == nil {
		op.Apply(in, inout)
	}
	return err
}
