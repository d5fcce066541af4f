package bind

import (
	"mpigo/capi/abi"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/reduce"
)

var _ = onOpen(func(l *Library) {
	l.ops.open(l, opKind, abi.Ops, mpierr.Op, "operation")
	for _, op := range reduce.AllPredefined() {
		l.ops.define(op.String(), op)
	}
})
