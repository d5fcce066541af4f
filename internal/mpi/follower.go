package mpi

// A Moment is a point in a request's life at which its buffers change hands.
type Moment int

// The moments. Completed may be told several times in a row, and before any Starting.
const (
	Starting  Moment = iota // a persistent request is about to start
	Completed               // the program learns that the operation is complete
	Ended                   // the request will not use its buffers again
)

// Follow has a function told of a request's moments, inside the gate. It is for a binding that has put copies in the place of the program's buffers.
func (r *Request) Follow(follower func(Moment)) {
	if r == r.process.requests.sent {
		follower(Ended)
		return
	}
	r.follower, r.unusual = follower, true
}

func (r *Request) tell(m Moment) {
	if r.follower != nil {
		r.follower(m)
	}
}

func (r *Request) tellCompletion() {
	r.follower(Completed)
	if !r.persistent {
		r.dismissFollower()
	}
}

func (r *Request) dismissFollower() {
	r.follower(Ended)
	r.follower = nil
}
