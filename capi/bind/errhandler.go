package bind

import (
	"cmp"

	"mpigo/capi/abi"
	"mpigo/internal/mpierr"
)

func (l *Library) initialErrhandler() *mpierr.Handler {
	return [...]*mpierr.Handler{mpierr.AreFatal, mpierr.Abort, mpierr.Return}[l.process.Settings().Int(abi.InitialErrhandler)]
}

// newErrhandler makes a handler for the objects whose own error class is kind.
func newErrhandler(kind mpierr.Class, function word) (*mpierr.Handler, error) {
	if function == 0 {
		return nil, mpierr.Arg.New("the error handler's function is NULL")
	}
	return &mpierr.Handler{For: kind, Function: function}, nil
}

func checkErrhandler(kind mpierr.Class, handler *mpierr.Handler) error {
	if handler.For != mpierr.Success && handler.For != kind {
		return mpierr.Errhandler.New("the error handler was made for another kind of object")
	}
	return nil
}

func setErrhandler(owner mpierr.Owner, kind mpierr.Class, handler *mpierr.Handler) error {
	err := checkErrhandler(kind, handler)
	if err == nil {
		owner.SetErrhandler(handler)
	}
	return err
}

func errhandlerOf(owner mpierr.Owner) *mpierr.Handler {
	return cmp.Or(owner.Errhandler(), mpierr.AreFatal)
}

// handledBy returns an owner for errors that have a handler but no object.
func handledBy(handler *mpierr.Handler) mpierr.Owner {
	owner := new(mpierr.Handled)
	owner.SetErrhandler(handler)
	return owner
}

// A handlerRequest is raised like any error, but its call succeeds.
type handlerRequest struct{ error }

func (r handlerRequest) Unwrap() error { return r.error }

// callErrhandler is the whole of MPI_Comm_call_errhandler and its like: the error that it returns
// has the handler of the call's object invoked with the code.
func (l *Library) callErrhandler(code int) error {
	return handlerRequest{l.newCallersError(code, "the program raised")}
}
