package bind

import (
	"sync"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/runtime/mpierr"
)

var _ = onOpen(func(l *Library) {
	l.comms.open(l, commKind, abi.Comms, mpierr.Comm, "communicator")
	l.groups.open(l, groupKind, abi.Groups, mpierr.Group, "group")
	l.groups.define("MPI_GROUP_EMPTY", l.process.EmptyGroup())
	l.infos.open(l, infoKind, abi.Infos, mpierr.Info, "info object")
	l.infos.mu = new(sync.Mutex)
})

// remember lets C give this answer for this handle from now on, and returns it.
func (l *Library) remember(q host.Question, handle word, answer int) int {
	if answer == int(int32(answer)) {
		host.Remember(q, handle&l.comms.mask, int32(answer))
	}
	return answer
}
