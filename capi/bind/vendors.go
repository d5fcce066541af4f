package bind

import (
	"slices"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/mpierr"
)

// What capi/vendors needs beyond the standard's procedures. To adapt an object is to put a
// relay in its callback's place; the last arguments say where to store what was replaced.
var _ = register([]procedure{
	{name: "a vendor's extension", anytime: true, call: func(_ *Library, a *host.Args) error {
		if a[0] == 0 { // the caller only wants this procedure's number
			return nil
		}
		return mpierr.UnsupportedOperation.New("this is an extension of another MPI, which mpigo does not offer")
	}},
	{name: "adapting an operation", call: func(l *Library, a *host.Args) error {
		op := l.ops.object(a[0])
		if err := checkUsersOp(op); err != nil {
			return err
		}
		callback := op.Applier().(*opCallback)
		store(a[3], 8, callback.function)
		callback.adapter = a[2]
		if a[1] != 0 {
			callback.function = a[1]
		}
		return nil
	}},
	{name: "adapting an attribute key", call: func(l *Library, a *host.Args) error {
		k := l.keyvals.object(word(uint32(a[0])))
		for i, field := range []*word{&k.copyFn, &k.deleteFn, &k.extra} {
			store(a[4+i], 8, *field)
			if *field != 0 || field == &k.extra {
				*field = a[1+i]
			}
		}
		return nil
	}},
	{name: "adapting an error handler", anytime: true, call: func(l *Library, a *host.Args) error {
		handler := l.errhandlers.object(a[0])
		store(a[3], 8, handler.Function)
		handler.Function, handler.Adapter = a[1], a[2]
		return nil
	}},
	{name: "finding an error handler's adapter", anytime: true, call: func(l *Library, a *host.Args) error {
		store(a[1], 8, l.errhandlers.object(a[0]).Adapter)
		return nil
	}},
	{name: "finding an error handler's kind", anytime: true, call: func(l *Library, a *host.Args) error {
		kinds := []mpierr.Class{mpierr.Comm, mpierr.File, mpierr.Win}
		store(a[1], 8, word(max(0, slices.Index(kinds, l.errhandlers.object(a[0]).For))))
		return nil
	}},
	{name: "defining an error handler", anytime: true, call: func(l *Library, a *host.Args) error {
		l.errhandlers.fix(a[0], &mpierr.Handler{Function: a[1]})
		return nil
	}},
})

// mpichThrows is MPICH's MPI::ERRORS_THROW_EXCEPTIONS. The C call returns its error, and the C++ library throws it.
const mpichThrows = 0x54000002

var _ = onOpen(func(l *Library) {
	if l.abi == abi.MPICH {
		doNothing := host.Lookup(abi.Sonames[abi.Standard][0], "pmpi_f_sync_reg_")
		l.errhandlers.fix(mpichThrows, &mpierr.Handler{Function: doNothing})
	}
	ownerKinds[mpierr.Success] = commKind // the handlers that throw suit any object, and never look at it
})
