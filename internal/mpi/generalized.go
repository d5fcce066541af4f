package mpi

import (
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// A Generalized operation is one that the user carries out. Its functions may call MPI.
type Generalized struct {
	// Query gives the status of the completed operation.
	Query func() (Status, error)
	// Free is called once, when the operation is complete and its request has been given up.
	Free func() error
	// Withdraw is called by Cancel.
	Withdraw func(complete bool) error

	complete, released bool
}

// StartGeneralized returns an active request for g, which stays so until its Complete is called.
func (p *Process) StartGeneralized(g *Generalized) *Request { return p.NewRequest(nil, g) }

// Complete marks a generalized request as done.
func (r *Request) Complete() error {
	g, ok := r.operation.(*Generalized)
	if !ok || g.complete {
		return mpierr.Request.New("the request is not a generalized one that is under way")
	}
	g.complete = true
	r.process.engine.WakeWaiters()
	if g.released {
		return g.Free()
	}
	return nil
}

// Generalized returns the user's operation behind the request, or nil.
func (r *Request) Generalized() *Generalized {
	g, _ := r.operation.(*Generalized)
	return g
}

// Done reports whether Complete has been called.
func (g *Generalized) Done() bool { return g.complete }

// Released reports whether the request has been given up.
func (g *Generalized) Released() bool { return g.released }

// Result calls Query.
func (g *Generalized) Result() (Status, error) { return g.Query() }

// Needs says that only the program can end the wait.
func (g *Generalized) Needs() []engine.Need {
	return []engine.Need{{Verb: "wait for MPI_Grequest_complete"}}
}

// Cancel calls Withdraw.
func (g *Generalized) Cancel() error { return g.Withdraw(g.complete) }

// Release calls Free, now or on completion.
func (g *Generalized) Release() error {
	g.released = true
	if g.complete {
		return g.Free()
	}
	return nil
}
