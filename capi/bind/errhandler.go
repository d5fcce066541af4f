package bind

import (
	"cmp"

	"mpigo/runtime/mpierr"
)

// newErrhandler makes a handler for the objects whose own error class is kind.
func newErrhandler(kind mpierr.Class, function word) (*mpierr.Handler, error) {
	if function == 0 {
		return nil, mpierr.Arg.New("the error handler's function is NULL")
	}
	return &mpierr.Handler{For: kind, Function: function}, nil
}

func setErrhandler(owner mpierr.Owner, kind mpierr.Class, handler *mpierr.Handler) error {
	if handler.For != mpierr.Success && handler.For != kind {
		return mpierr.Errhandler.New("the error handler was made for another kind of object")
	}
	owner.SetErrhandler(handler)
	return nil
}

func errhandlerOf(owner mpierr.Owner) *mpierr.Handler {
	return cmp.Or(owner.Errhandler(), mpierr.AreFatal)
}
