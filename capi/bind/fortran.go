package bind

import (
	"slices"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// fortranRefusal raises what the Fortran entry points find wrong before they reach a C procedure.
const fortranRefusal = "a refusal in Fortran"

var _ = register([]procedure{{name: fortranRefusal, anytime: true, call: func(_ *Library, a *host.Args) error {
	return mpierr.Arg.New("%s", loadString(a[0]))
}}})

// This is mpigo_follow_request of capi/host/fortran.h.
var _ = register([]procedure{{name: "following a request", untraced: true, call: func(l *Library, a *host.Args) error {
	function, state := a[1], a[2]
	l.requests.object(a[0]).Follow(func(m mpi.Moment) { host.Invoke(function, state, word(m)) })
	return nil
}}})

var _ = onOpen(func(l *Library) {
	host.SetDialect(l.status.Size, func(d *host.Dialect) {
		d.ABI, d.FirstUserHandle = word(l.abi), word(commKind)<<kindShift
		d.StatusIgnore, d.InPlace, d.BufferAutomatic = l.statusIgnore, l.inPlace, l.sentinel(abi.BufferAutomatic)
		d.Unweighted, d.WeightsEmpty = l.sentinel(abi.Unweighted), l.sentinel(abi.WeightsEmpty)
		d.Cartesian, d.Graph = word(abi.Topologies.Constants[0].Values[l.abi]), word(abi.Topologies.Constants[1].Values[l.abi])
		d.Refusal = word(slices.IndexFunc(procedures, func(p procedure) bool { return p.name == fortranRefusal }))
		if l.abi == abi.OpenMPI {
			l.indexHandles(d)
		}
	})
})

// indexHandles lists Open MPI's predefined handles by their Fortran values. An index that
// has none stands for itself, and is refused like any other bad handle.
func (l *Library) indexHandles(d *host.Dialect) {
	d.Indexed = word(len(d.Handles[0]))
	for t, typ := range abi.HandleTypes {
		for i := range d.Handles[t] {
			d.Handles[t][i] = word(i)
		}
		for _, h := range typ.Handles {
			if handle := l.predefined(h); handle != noWord {
				d.Handles[t][h.OpenMPIFortran] = handle
			}
		}
	}
}

// languageOf returns the binding through which the running attribute call came. The argument is
// the copy function of a new key, the value to set, or the address for the value to get.
func languageOf(argument word) language { return language(host.LanguageOf(argument)) }
