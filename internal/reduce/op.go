// Package reduce holds the reduction operations and their kernels.
package reduce

import (
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
)

// A Func sets inout[i] = in[i] op inout[i] for two buffers of one count and type.
type Func func(in, inout datatype.Buffer)

// Apply calls f.
func (f Func) Apply(in, inout datatype.Buffer) { f(in, inout) }

// An Applier is what a user's operation does, as a Func is.
type Applier interface {
	Apply(in, inout datatype.Buffer)
}

// An Op is a reduction operation. It never changes.
type Op struct {
	code     code
	name     string
	user     Applier
	only     *datatype.Type // the one type that user suits, if that is known
	commutes bool
}

type code uint8

const (
	userDefined code = iota
	sum
	minimum
	maximum
	product
	bitAnd
	bitOr
	bitXor
	logicalAnd
	logicalOr
	logicalXor
	minLoc
	maxLoc
	replace
	noOp
	codes
)

// The predefined operations. Replace and NoOp serve one-sided accumulates only.
var (
	Sum        = builtIn(sum, "MPI_SUM")
	Min        = builtIn(minimum, "MPI_MIN")
	Max        = builtIn(maximum, "MPI_MAX")
	Prod       = builtIn(product, "MPI_PROD")
	BitAnd     = builtIn(bitAnd, "MPI_BAND")
	BitOr      = builtIn(bitOr, "MPI_BOR")
	BitXor     = builtIn(bitXor, "MPI_BXOR")
	LogicalAnd = builtIn(logicalAnd, "MPI_LAND")
	LogicalOr  = builtIn(logicalOr, "MPI_LOR")
	LogicalXor = builtIn(logicalXor, "MPI_LXOR")
	MinLoc     = builtIn(minLoc, "MPI_MINLOC")
	MaxLoc     = builtIn(maxLoc, "MPI_MAXLOC")
	Replace    = builtIn(replace, "MPI_REPLACE")
	NoOp       = builtIn(noOp, "MPI_NO_OP")
)

// predefined grows only while the package initialises.
var predefined []*Op

func builtIn(c code, name string) *Op {
	op := &Op{code: c, name: name, commutes: c < replace}
	predefined = append(predefined, op)
	return op
}

// AllPredefined returns every operation that the standard names.
func AllPredefined() []*Op { return slices.Clone(predefined) }

// ByCode returns the predefined operation with this Code, or nil.
func ByCode(c uint8) *Op {
	if c == 0 || int(c) > len(predefined) {
		return nil
	}
	return predefined[c-1]
}

// New returns a user's operation.
func New(f Func, commutes bool) *Op {
	op := new(Op)
	op.Define(f, commutes)
	return op
}

// Define makes a zero Op a user's operation.
func (o *Op) Define(user Applier, commutes bool) {
	o.name, o.user, o.commutes = "a user's operation", user, commutes
}

// Applier returns what Define was given.
func (o *Op) Applier() Applier { return o.user }

// NewOn returns a user's operation that refuses every type but t.
func NewOn(t *datatype.Type, f Func, commutes bool) *Op {
	op := New(f, commutes)
	op.only = t
	return op
}

// Commutes reports whether the operands may be taken in any order.
func (o *Op) Commutes() bool { return o.commutes }

// Predefined reports whether the standard names the operation.
func (o *Op) Predefined() bool { return o.code != userDefined }

// AccumulateOnly reports whether the operation is Replace or NoOp, which no collective takes.
func (o *Op) AccumulateOnly() bool { return o.code >= replace }

// Code identifies a predefined operation between processes; a user's has 0.
func (o *Op) Code() uint8 { return uint8(o.code) }

func (o *Op) String() string { return o.name }

// Check returns an error unless the operation is defined on t. Replace and NoOp are defined on any type.
func (o *Op) Check(t *datatype.Type) error {
	if o.only != nil && o.only != t {
		return mpierr.Op.New("the operation was made for values of another type")
	}
	if o.user != nil || o.code >= replace || o.code >= minLoc && t.Kind() == datatype.Pair {
		return nil
	}
	if e := elementOf(t); e == nil || e.plain[o.code] == nil {
		return mpierr.Op.New("%s is not defined on %s", o, t)
	}
	return nil
}

// Kernel returns the kernel of a predefined operation on a basic type, or nil if it has none.
func (o *Op) Kernel(t *datatype.Type) Kernel {
	if e := elementOf(t); e != nil {
		return e.bulk[o.code]
	}
	return nil
}

// Apply sets inout[i] = in[i] op inout[i]; Replace copies in to inout. The type must pass Check.
func (o *Op) Apply(in, inout datatype.Buffer) { o.Combine(inout, in, inout) }

// Combine sets dst[i] = a[i] op b[i]. dst may be b; for a predefined operation it may also be a.
func (o *Op) Combine(dst, a, b datatype.Buffer) {
	switch {
	case dst.Count == 0:
	case o.code == userDefined:
		copyUnlessSame(dst, b)
		o.user.Apply(a, dst)
	case o.code == replace:
		copyUnlessSame(dst, a)
	case o.code == noOp:
		copyUnlessSame(dst, b)
	case o.code >= minLoc:
		locate(o.code, dst, a.Base, b.Base)
	default:
		elementOf(dst.Type).bulk[o.code](dst.Base, a.Base, b.Base, dst.Count)
	}
}

func copyUnlessSame(dst, src datatype.Buffer) {
	if dst.Base != src.Base {
		datatype.Copy(dst, src)
	}
}
