package bind

import (
	"mpigo/capi/host"
	"mpigo/internal/symbol"
)

var _ = onOpen(func(l *Library) { l.process.EmbedIn(program{}) })

// describeCall returns "MPI_Recv at solver.c:88", or just the name if the program has no debug
// information. It runs a command, so it is for a job that is ending.
func describeCall(call *host.Call) string {
	name := call.Procedure.Name()
	if site := symbol.ReadMap(symbol.Self).Site(uint64(call.Origin()) - 1); site.Path != "" {
		if source := symbol.Resolve([]symbol.Site{site})[0]; source.Line > 0 {
			return name + " " + source.Where(site)
		}
	}
	return name
}
