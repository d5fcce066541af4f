package mpierr

// A Handler says what a C or Fortran caller wants done about an error.
// Go callers get errors as values and need none.
type Handler struct {
	// For is the class of the one kind of object that the handler suits
	// (Comm, Win, File or Session), or Success if it suits all.
	For Class
	// Function is the address of the user's function; zero in a predefined handler.
	Function uintptr
	// Adapter is the address of what Function needs to call a handler written in C++.
	Adapter uintptr
}

// The predefined handlers, told apart by their addresses.
var (
	AreFatal = new(Handler)
	Abort    = new(Handler)
	Return   = new(Handler)
)

// Handled is embedded in every object that has an error handler.
type Handled struct{ handler *Handler }

// Errhandler returns the object's handler, or nil if none was ever set.
func (h *Handled) Errhandler() *Handler { return h.handler }

// SetErrhandler replaces the object's handler.
func (h *Handled) SetErrhandler(handler *Handler) { h.handler = handler }

// An Owner is an object that errors are raised on: a communicator, window, file or session.
type Owner interface {
	Errhandler() *Handler
	SetErrhandler(*Handler)
}

// An OwnedError names the object that its error is raised on, for calls that do not
// mention it, such as a wait.
type OwnedError struct {
	Owner Owner
	Err   error
}

func (e *OwnedError) Error() string { return e.Err.Error() }
func (e *OwnedError) Unwrap() error { return e.Err }

// On marks err as raised on owner. It returns nil for nil.
func On(owner Owner, err error) error {
	if err == nil || owner == nil {
		return err
	}
	return &OwnedError{owner, err}
}
