package bind

import (
	"fmt"

	"mpigo/capi/abi"
	"mpigo/internal/mpierr"
)

// A callersError is a code that came from the program, and goes back to it unchanged.
type callersError struct {
	code  int
	class mpierr.Class
	text  string
}

func (e *callersError) Error() string { return e.text }
func (e *callersError) Unwrap() error { return e.class }

func (l *Library) newCallersError(code int, source string) error {
	e := &callersError{code, mpierr.Other, fmt.Sprintf("%s error code %d", source, code)}
	class, text, added := l.errors.users.Lookup(code)
	if !added {
		class = code
	}
	if predefined, ok := l.predefinedClass(class); ok && predefined != mpierr.Success {
		e.class = predefined
	}
	if text != "" {
		e.text += ": " + text
	}
	return e
}

// callbackError turns the result of a user's callback, such as "delete", into an error or nil.
func (l *Library) callbackError(result word, callback string) error {
	if int32(result) == 0 {
		return nil
	}
	return l.newCallersError(int(int32(result)), "the "+callback+" callback returned")
}

func (l *Library) predefinedClass(code int) (mpierr.Class, bool) {
	class, ok := translateClass(code, l.abi, abi.Standard)
	return mpierr.Class(class), ok
}

func translateClass(class int, from, to abi.ABI) (translated int, ok bool) {
	if translated, ok := abi.ErrorClasses.Translate(class, from, to); ok {
		return translated, true
	}
	return abi.FaultClasses.Translate(class, from, to)
}

// describeCode returns the class and the text of any error code.
func (l *Library) describeCode(code int) (class int, text string, err error) {
	if class, text, ok := l.errors.users.Lookup(code); ok {
		return class, text, nil
	}
	predefined, ok := l.predefinedClass(code)
	switch {
	case !ok:
		return 0, "", mpierr.Arg.New("%d is not an error code", code)
	case predefined == mpierr.LastCode:
		return code, "MPI_ERR_LASTCODE: the last predefined error code", nil
	}
	if latest, ok := l.errors.latest.Load(predefined); ok {
		return code, fmt.Sprintf("%v; most recently: %s", predefined, latest), nil
	}
	return code, predefined.Error(), nil
}

func (l *Library) errorString(code int, address word) (int, error) {
	_, text, err := l.describeCode(code)
	if err != nil {
		return 0, err
	}
	return storeString(nonNull(address, "string"), l.limit(abi.MaxErrorString), text), nil
}

func (l *Library) addErrorCode(class int) (int, error) {
	if own, _, err := l.describeCode(class); err != nil || own != class || class == 0 {
		return 0, mpierr.Arg.New("%d is not an error class", class)
	}
	return l.errors.users.AddCode(class)
}

func (l *Library) addErrorString(code int, text string) error {
	if limit := l.limit(abi.MaxErrorString); len(text) > limit {
		return mpierr.Arg.New("the string has %d bytes; the limit is MPI_MAX_ERROR_STRING, %d", len(text), limit)
	}
	return l.errors.users.SetString(code, text)
}
