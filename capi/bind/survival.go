package bind

import (
	"math"

	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

const allFailures = math.MaxInt

// startShrink stores the handle at once, as Fortran needs. C may not answer for its rank and size, which are yet to be decided.
func (l *Library) startShrink(comm *mpi.Comm, address word) *mpi.Request {
	nonNull(address, "newcomm")
	shrunk, request := comm.Ishrink()
	handle := l.comms.handle(shrunk)
	l.showPlace(handle, nil)
	store(address, l.comms.width, handle)
	return request
}

// stillPending reports whether an error leaves its request active.
func stillPending(err error) bool {
	return err != nil && mpierr.ClassOf(err) == mpierr.ProcFailedPending
}
