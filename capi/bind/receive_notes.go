package bind

import (
	"sync/atomic"

	"mpigo/capi/host"
	"mpigo/runtime/datatype"
	"mpigo/runtime/mpi"
)

// noting is Go's side of the receives that C notes without crossing; see capi/host/receives.h.
type noting struct {
	comm     *mpi.Comm
	datatype *datatype.Type
	started  bool
	off      atomic.Bool // a tool may be counting posted receives
}

// notedBytes bounds a noted receive. A longer one may find its sender waiting for an answer, and is posted at once.
const notedBytes = 8 << 10

// irecv is MPI_Irecv. It lets C note the next ones that are like it.
func (l *Library) irecv(a *host.Args, comm *mpi.Comm, b datatype.Buffer, source, tag int) (*mpi.Request, error) {
	const datatypeArgument, commArgument = 2, 5
	r, err := comm.Irecv(b, source, tag)
	if err != nil || b.Count == 0 || comm.IsInter() || !l.mayNote() {
		return r, err
	}
	if !l.noting.started {
		l.noting.started = true
		for i := range host.Notes {
			host.Notes[i].Request = uint32(l.requests.add(nil))
		}
		host.StartNoting()
	}
	l.noting.comm, l.noting.datatype = comm, b.Type
	host.NoteLike(a[commArgument]&l.comms.mask, a[datatypeArgument]&l.datatypes.mask, comm.Size(), notedBytes/max(1, b.Type.Size()))
	return r, nil
}

func (l *Library) mayNote() bool { return l.mayShortcut() && !l.noting.off.Load() }

// postNotes posts the noted receives, in order. C has checked all that could make one fail.
func (l *Library) postNotes() {
	for host.HasNotes() {
		note := host.NextNote()
		handle := note.Request
		note.Request = uint32(l.requests.add(nil))
		b := datatype.Buffer{Base: l.address(note.Buffer), Count: int(note.Count), Type: l.noting.datatype}
		r, _ := l.noting.comm.Irecv(b, int(note.Source), int(note.Tag))
		l.requests.slots[handle&indexMask].object = r
	}
	if !l.mayNote() {
		host.StopNoting()
	}
}
