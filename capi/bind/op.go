package bind

import (
	"math"
	"sync"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/runtime/datatype"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/reduce"
)

var _ = onOpen(func(l *Library) {
	l.ops.open(l, opKind, abi.Ops, mpierr.Op, "operation")
	for _, op := range reduce.AllPredefined() {
		l.ops.define(op.String(), op)
	}
})

// opArguments are what a user's function takes by pointer. They are pooled to keep them off the
// stack, which moves, and out of the allocator.
type opArguments struct {
	length   int
	datatype word
}

var spareOpArguments = sync.Pool{New: func() any { return new(opArguments) }}

func (l *Library) newOp(function word, commutes, large bool) (*reduce.Op, error) {
	if function == 0 {
		return nil, mpierr.Arg.New("the operation's function is NULL")
	}
	most := math.MaxInt32
	if large {
		most = math.MaxInt
	}
	callback := &opCallback{function: function}
	op := l.userOp(commutes, most, func(in, inout word, args *opArguments) {
		host.Invoke(callback.function, in, inout, wordOf(&args.length), wordOf(&args.datatype), callback.adapter)
	})
	opCallbacks[op] = callback
	return op, nil
}

// An opCallback is a user's function. The vendors' C++ libraries change it, and add a fifth argument.
type opCallback struct{ function, adapter word }

// opCallbacks has those of the operations that are not freed. The gate guards it.
var opCallbacks = map[*reduce.Op]*opCallback{}

func freeOp(op *reduce.Op) error {
	delete(opCallbacks, op)
	return checkUsersOp(op)
}

// userOp makes an operation of a callback that takes at most this many items at a time.
func (l *Library) userOp(commutes bool, most int, callback func(in, inout word, args *opArguments)) *reduce.Op {
	return reduce.New(func(in, inout datatype.Buffer) {
		args := spareOpArguments.Get().(*opArguments)
		defer spareOpArguments.Put(args)
		l.datatypes.lend(in.Type, func(handle word) {
			for first, count := 0, 0; first < in.Count; first += count {
				count = min(most, in.Count-first)
				*args = opArguments{count, handle}
				l.process.Outside(func() { callback(word(in.Items(first, 0).Base), word(inout.Items(first, 0).Base), args) })
			}
		})
	}, commutes)
}

func checkUsersOp(op *reduce.Op) error {
	if op.Predefined() {
		return mpierr.Op.New("%s is predefined and cannot be freed", op)
	}
	return nil
}
