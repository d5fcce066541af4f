package bind

import (
	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/runtime/mpi"
)

// offerSent lets C end the later waits for sentHandle; see capi/host/sent.h.
func (l *Library) offerSent() {
	if host.KnowsSent() || !l.mayShortcut() {
		return
	}
	host.DescribeSent(sentHandle, l.requests.null, l.statusIgnore, l.status.Size, [...]host.StatusField{
		{Offset: l.status.Source, Value: l.choiceWord(abi.Ranks, mpi.EmptyStatus.Source)},
		{Offset: l.status.Tag, Value: l.choiceWord(abi.Tags, mpi.EmptyStatus.Tag)},
		{Offset: l.status.Private},
		{Offset: l.status.Private + 4},
	})
}
