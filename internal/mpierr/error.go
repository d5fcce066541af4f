// Package mpierr defines MPI's error classes, the errors that carry them and error handlers.
package mpierr

import (
	"errors"
	"fmt"
)

// An Error is a failure with its MPI class. errors.Is(err, class) tests for the class.
type Error struct {
	Class Class
	cause error
}

// New returns an error of this class. The text names the value at fault and the way out;
// the rank and the call are added where it is printed.
func (c Class) New(format string, args ...any) error {
	return &Error{Class: c, cause: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.cause.Error() }

// Unwrap returns the class and the cause.
func (e *Error) Unwrap() []error { return []error{e.Class, e.cause} }

// ClassOf returns the outermost class in err: Success for nil, Other if it has none.
func ClassOf(err error) Class {
	if err == nil {
		return Success
	}
	if class, ok := errors.AsType[Class](err); ok {
		return class
	}
	return Other
}

// NeedsRecovery reports whether err tells of a death or a revocation, and so is no fault of the call.
func NeedsRecovery(err error) bool {
	class := ClassOf(err)
	return class == ProcFailed || class == ProcFailedPending || class == Revoked
}
