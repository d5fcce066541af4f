package bind

import (
	"mpigo/capi/host"
	"mpigo/internal/datatype"
	"mpigo/internal/rma"
)

// rememberCopy tells C of the target of a put or a get that has been served, if the next may be a bare copy.
func (l *Library) rememberCopy(a *host.Args, w *rma.Win, rank, count int, t *datatype.Type) {
	const datatypeArgument, windowArgument = 6, 7
	if count*t.Size() > host.LongestCopy || !host.TargetsRecur() {
		return
	}
	handle := a[datatypeArgument] & l.datatypes.mask
	memory, direct := w.Direct(rank)
	if !direct || !l.datatypes.isFixed(handle) || !t.Dense() {
		return
	}
	host.RememberTarget(&host.Target{
		Window: a[windowArgument] & l.wins.mask, Rank: rank, Datatype: handle, ItemSize: t.Size(),
		Base: word(memory.Base), Size: memory.Size, Unit: memory.DispUnit,
	})
}

// rememberFlush tells C of the target of a flush that has been served, if the next may be a bare fence.
func (l *Library) rememberFlush(a *host.Args, w *rma.Win, rank int) {
	const windowArgument = 1
	if _, direct := w.Direct(rank); direct && w.Passive() && host.TargetsRecur() {
		host.RememberTarget(&host.Target{Window: a[windowArgument] & l.wins.mask, Rank: rank})
	}
}
