package bind

import (
	"math"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
)

var _ = onOpen(func(l *Library) {
	l.ops.open(l, opKind, abi.Ops, mpierr.Op, "operation")
	l.ops.handles = nil
	for _, op := range reduce.AllPredefined() {
		l.ops.define(op.String(), op)
	}
})

func (l *Library) newOp(function word, commutes, large bool) (*reduce.Op, error) {
	if function == 0 {
		return nil, mpierr.Arg.New("the operation's function is NULL")
	}
	callback := &opCallback{library: l, function: function, most: math.MaxInt32}
	if large {
		callback.most = math.MaxInt
	}
	callback.op.Define(callback, commutes)
	return &callback.op, nil
}

// An opCallback is a user's operation. The vendors' C++ libraries change its function, and add a fifth argument.
type opCallback struct {
	op                reduce.Op
	library           *Library
	function, adapter word
	most              int // items in one call
}

// opArguments are what a user's function takes by pointer. They must not be on a goroutine's stack, which moves.
type opArguments struct {
	length   int
	datatype word
}

// Apply calls the function outside the gate.
func (c *opCallback) Apply(in, inout datatype.Buffer) {
	l := c.library
	args := l.takeOpArguments()
	l.datatypes.lend(in.Type, func(handle word) {
		for first, count := 0, 0; first < in.Count; first += count {
			count = min(c.most, in.Count-first)
			*args = opArguments{count, handle}
			from, into := word(in.Items(first, 0).Base), word(inout.Items(first, 0).Base)
			l.gate.Outside(func() { host.Invoke(c.function, from, into, wordOf(&args.length), wordOf(&args.datatype), c.adapter) })
		}
	})
	l.spareOpArguments = args
}

//go:noinline
func (l *Library) takeOpArguments() *opArguments {
	args := l.spareOpArguments
	if args == nil {
		return new(opArguments)
	}
	l.spareOpArguments = nil
	return args
}

func checkUsersOp(op *reduce.Op) error {
	if op.Predefined() {
		return mpierr.Op.New("%s is predefined and cannot be freed", op)
	}
	return nil
}
