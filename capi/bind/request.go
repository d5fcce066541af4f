package bind

import (
	"mpigo/capi/abi"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// sentHandle stands for every send that was complete when it started. No table has its kind.
const sentHandle word = word(handleKinds) << kindShift

var _ = onOpen(func(l *Library) {
	l.requests.open(l, requestKind, abi.Requests, mpierr.Request, "request")
	l.requests.handles = nil
	l.requests.constant = fixedHandle[mpi.Request]{sentHandle, l.process.Sent()}
	l.requests.fix(sentHandle, l.process.Sent())
	l.messages.open(l, messageKind, abi.Messages, mpierr.Request, "message")
	l.messages.define("MPI_MESSAGE_NO_PROC", l.process.NoProcMessage())
	l.messages.constant = fixedHandle[mpi.Message]{l.messages.handle(l.process.NoProcMessage()), l.process.NoProcMessage()}
	l.messages.handles = nil
})

// retire nulls the handle at address, and reuses the request, if it has completed for good.
func (l *Library) retire(address word, r *mpi.Request) {
	if !r.Persistent() {
		store(address, l.requests.width, l.requests.release(load(address, l.requests.width)))
		r.Recycle()
	}
}

// dropRequest nulls the handle at address, which is a request's own.
func (l *Library) dropRequest(address word) {
	l.requests.vacate(load(address, l.requests.width))
	store(address, l.requests.width, l.requests.null)
}

func (l *Library) freeRequest(address word) error {
	handle := load(nonNull(address, "request"), l.requests.width)
	r := l.requests.object(handle)
	g := r.Generalized()
	err := r.Free()
	if err != nil && g == nil {
		return err
	}
	// Copies of a generalized request's handle stay valid for MPI_Grequest_complete.
	if g == nil || g.Done() {
		l.requests.release(handle)
		r.Recycle()
	}
	store(address, l.requests.width, l.requests.null)
	return err
}

func (l *Library) startAll(count int, array word) error {
	for i := range checkArray(array, "array_of_requests", count) {
		if err := l.requests.object(load(l.requestAt(array, i), l.requests.width)).Start(); err != nil {
			return err
		}
	}
	return nil
}

func (l *Library) requestAt(array word, i int) word { return array + word(i*l.requests.width) }

// partitionCount decodes the count of MPI_Psend_init and MPI_Precv_init, which vendors declare an MPI_Count.
func (l *Library) partitionCount(count int, raw word) int {
	if l.abi != abi.Standard {
		return int(raw)
	}
	return count
}

func (l *Library) attachBuffer(b *mpi.SendBuffer, address word, size int) error {
	if address == l.sentinel(abi.BufferAutomatic) {
		size = mpi.Automatic
	} else if address == 0 && size > 0 {
		return mpierr.Buffer.New("the buffer is NULL but its size is %d", size)
	}
	return b.Attach(address, size)
}

func detachBuffer(b *mpi.SendBuffer) (address word, size int) {
	address, size = b.Detach()
	if size == mpi.Automatic {
		size = 0
	}
	return address, size
}
