package bind

import (
	"mpigo/capi/abi"
	"mpigo/runtime/datatype"
	"mpigo/runtime/mpierr"
)

var _ = onOpen(func(l *Library) {
	l.datatypes.open(l, datatypeKind, abi.Datatypes, mpierr.Type, "datatype")
	for _, t := range datatype.AllPredefined() {
		l.datatypes.define(t.String(), t)
	}
})
