package rma

import (
	"cmp"
	"math/bits"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
)

// check completes an operation's description and returns its target: nil if the operation is
// in error or has nothing to do.
func (w *Win) check(o *operation) (*target, error) {
	if err := o.checkBuffers(); err != nil || o.target.Rank == mpi.ProcNull {
		return nil, err
	}
	t, err := w.target(o.target.Rank)
	if err != nil {
		return nil, err
	}
	if err := w.admit(t); err != nil || o.size == 0 {
		return nil, err
	}
	high, offset := bits.Mul64(uint64(o.target.Disp), uint64(t.unit))
	o.offset = int(offset)
	if high != 0 || o.offset < 0 {
		// A datatype may reach forward from before the window.
		if o.offset/t.unit != o.target.Disp {
			return nil, w.outside(t, o)
		}
	}
	if !w.mayReach(t, o.footprint()) {
		return nil, w.outside(t, o)
	}
	return t, nil
}

func (o *operation) footprint() footprint { return footprint{o.offset, o.target.Count, o.target.Type} }

// mayReach is false if the footprint is known to lie outside the target's memory.
func (w *Win) mayReach(t *target, f footprint) bool {
	switch {
	case w.flavor != Dynamic:
		return f.within(t.size)
	case t == w.self:
		return f.coveredBy(w.attachments.spans)
	}
	covered, known := t.consultDirectory(f)
	return covered || !known
}

func (w *Win) outside(t *target, o *operation) error {
	if w.flavor == Dynamic {
		return notAttached(t.rank, o.offset)
	}
	return mpierr.RMARange.New("%d of %s at displacement %d (in units of %d bytes) reach outside the %d bytes of rank %d's window",
		o.target.Count, o.target.Type, o.target.Disp, t.unit, t.size, t.rank)
}

func notAttached(rank, address int) error {
	return mpierr.RMARange.New("the target buffer at address %#x is not all attached; rank %d must call MPI_Win_attach first", address, rank)
}

// somewhere stands in for the address of a target buffer, so that it can be checked like any other.
var somewhere = unsafe.Pointer(new(byte))

func (o *operation) checkBuffers() error {
	there := datatype.Buffer{Base: somewhere, Count: o.target.Count, Type: o.target.Type}
	if err := there.Check(); err != nil {
		return err
	}
	supplies := o.kind != getting && (o.kind != fetching || o.op != reduce.NoOp)
	if supplies {
		if err := o.origin.Check(); err != nil {
			return err
		}
		o.supplied = o.origin.Size()
		if o.supplied > there.Size() {
			return o.tooLong("origin", o.supplied, "target", there.Size())
		}
	}
	o.size = o.supplied
	if o.kind.answered() {
		if err := o.result.Check(); err != nil {
			return err
		}
		o.size = there.Size()
		if o.size > o.result.Size() {
			return o.tooLong("target", o.size, "receiving", o.result.Size())
		}
	}
	if o.kind.atomic() {
		return o.checkElements()
	}
	return nil
}

func (o *operation) tooLong(from string, size int, to string, room int) error {
	if o.target.Rank == mpi.ProcNull {
		return nil
	}
	return mpierr.Truncate.New("the %d bytes of the %s buffer do not fit the %d-byte %s buffer", size, from, room, to)
}

func (o *operation) checkElements() error {
	switch {
	case !o.op.Predefined():
		return mpierr.Op.New("a user's operation cannot be used on a window")
	case o.op == reduce.NoOp && o.kind == accumulating:
		return mpierr.Op.New("MPI_NO_OP serves only the calls that fetch, such as MPI_Get_accumulate")
	case o.size == 0:
		return nil
	case o.kind == swapping && o.compare == nil:
		return mpierr.Buffer.New("the buffer to compare with is NULL")
	}
	o.basic = o.target.Type.Element()
	if o.basic == nil {
		return mpierr.Type.New("the target datatype mixes predefined types; an accumulate takes only one")
	}
	if o.supplied > 0 && o.origin.Type != o.target.Type {
		if err := checkSameElements("origin", o.origin.Type, o.basic); err != nil {
			return err
		}
	}
	if o.kind == fetching && o.result.Type != o.target.Type {
		return cmp.Or(checkSameElements("result", o.result.Type, o.basic), o.op.Check(o.basic))
	}
	return o.op.Check(o.basic)
}

// checkSameElements takes two names for one thing, such as MPI_LONG and MPI_INT64_T, as the same.
func checkSameElements(role string, t, want *datatype.Type) error {
	switch basic := t.Element(); {
	case basic == nil:
		return mpierr.Type.New("the %s datatype mixes predefined types; an accumulate takes only one", role)
	case basic.Kind() != want.Kind() || basic.Size() != want.Size():
		return mpierr.Type.New("the %s datatype is made of %s but the target datatype of %s", role, basic, want)
	}
	return nil
}

func checkPredefined(t *datatype.Type) error {
	if t == nil || !t.Predefined() {
		return mpierr.Type.New("the call takes a predefined datatype; use MPI_Get_accumulate for others")
	}
	return nil
}

func checkComparable(t *datatype.Type) error {
	if t != nil {
		switch t.Kind() {
		case datatype.Signed, datatype.Unsigned, datatype.Logical, datatype.Opaque, datatype.Character:
			return nil
		}
	}
	return mpierr.Type.New("the datatype must be a predefined integer, truth value or byte")
}
