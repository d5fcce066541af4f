package mpierr

import (
	"math"
	"sync"
)

// A Registry holds the error classes, codes and strings that users add. It is safe for
// concurrent use. Its numbers are the caller's, whose predefined classes it never interprets.
type Registry struct {
	lastPredefined int

	mu      sync.Mutex
	last    int // numbers are not reused
	entries map[int]*userError
}

type userError struct {
	class int // the entry's own number, if it is a class
	codes int // how many belong to it
	text  *string
}

// NewRegistry returns a registry whose numbers lie above lastPredefined.
func NewRegistry(lastPredefined int) *Registry {
	return &Registry{lastPredefined: lastPredefined, last: lastPredefined, entries: map[int]*userError{}}
}

// AddClass returns a new class.
func (r *Registry) AddClass() (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.add(r.last + 1)
}

// AddCode returns a new code in a class, which is one of the registry's or a predefined one.
func (r *Registry) AddCode(class int) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if class > r.lastPredefined {
		entry, err := r.class(class)
		if err != nil {
			return 0, err
		}
		entry.codes++
	}
	return r.add(class)
}

func (r *Registry) add(class int) (int, error) {
	if r.last == math.MaxInt32 {
		return 0, Other.New("all error codes have been used")
	}
	r.last++
	r.entries[r.last] = &userError{class: class}
	return r.last, nil
}

func (r *Registry) class(class int) (*userError, error) {
	if entry := r.entries[class]; entry != nil && entry.class == class {
		return entry, nil
	}
	return nil, Arg.New("%d is not an error class from MPI_Add_error_class", class)
}

// RemoveClass removes a class that has no codes left.
func (r *Registry) RemoveClass(class int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, err := r.class(class)
	if err != nil {
		return err
	}
	if entry.codes > 0 {
		return Arg.New("error class %d still has %d codes; remove those first", class, entry.codes)
	}
	if entry.text != nil {
		return Arg.New("error class %d still has a string; remove that first", class)
	}
	delete(r.entries, class)
	return nil
}

// RemoveCode removes a code that has no string.
func (r *Registry) RemoveCode(code int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := r.entries[code]
	switch {
	case entry == nil || entry.class == code:
		return Arg.New("%d is not an error code from MPI_Add_error_code", code)
	case entry.text != nil:
		return Arg.New("error code %d still has a string; remove that first", code)
	}
	if class := r.entries[entry.class]; class != nil {
		class.codes--
	}
	delete(r.entries, code)
	return nil
}

// SetString gives one of the registry's classes or codes its text.
func (r *Registry) SetString(code int, text string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := r.entries[code]
	if entry == nil {
		return Arg.New("%d is not from MPI_Add_error_class or MPI_Add_error_code", code)
	}
	entry.text = &text
	return nil
}

// RemoveString undoes SetString.
func (r *Registry) RemoveString(code int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := r.entries[code]
	if entry == nil || entry.text == nil {
		return Arg.New("error code %d has no string from MPI_Add_error_string", code)
	}
	entry.text = nil
	return nil
}

// Lookup returns the class and the text of a number, and whether it is the registry's.
func (r *Registry) Lookup(code int) (class int, text string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := r.entries[code]
	if entry == nil {
		return 0, "", false
	}
	if entry.text != nil {
		text = *entry.text
	}
	return entry.class, text, true
}

// LastClass returns the highest class there is, predefined ones included.
func (r *Registry) LastClass() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.lastPredefined
	for _, entry := range r.entries {
		last = max(last, entry.class)
	}
	return last
}
