// Package reduce holds the reduction operations and their kernels.
package reduce

import (
	"slices"

	"mpigo/runtime/datatype"
	"mpigo/runtime/mpierr"
)

// A Func sets inout[i] = in[i] op inout[i] for two buffers of one count and type.
type Func func(in, inout datatype.Buffer)

// An Op is a reduction operation. It never changes.
type Op struct {
	code     code
	name     string
	user     Func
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

// New returns a user's operation.
func New(f Func, commutes bool) *Op {
	return &Op{name: "a user's operation", user: f, commutes: commutes}
}

// Commutes reports whether the operands may be taken in any order.
func (o *Op) Commutes() bool { return o.commutes }

// Predefined reports whether the standard names the operation.
func (o *Op) Predefined() bool { return o.user == nil }

// Code identifies a predefined operation between processes; a user's has 0.
func (o *Op) Code() uint8 { return uint8(o.code) }

func (o *Op) String() string { return o.name }

// Check returns an error unless the operation is defined on t.
func (o *Op) Check(t *datatype.Type) error {
	if o.user == nil && kernelFor(o.code, t) == nil {
		return mpierr.Op.New("%s is not defined on %s", o, t)
	}
	return nil
}

// Apply sets inout[i] = in[i] op inout[i]. The type must pass Check.
func (o *Op) Apply(in, inout datatype.Buffer) {
	if o.user != nil {
		o.user(in, inout)
		return
	}
	kernelFor(o.code, in.Type)(in, inout)
}
