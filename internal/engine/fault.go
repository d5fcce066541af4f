package engine

import (
	"errors"
	"runtime/debug"

	"mpigo/internal/mpierr"
)

// A copy from or to a bad buffer panics. It may do so during any call, or none, so the panic is caught
// at the copy and becomes the error of the request that named the buffer. The protocol then runs to
// its end without the data.

// FaultOf returns the error of a panic that a bad buffer has caused, and nil for any other value.
func FaultOf(value any) error {
	if fault, ok := value.(interface{ Addr() uintptr }); ok {
		return mpierr.Buffer.New("an argument leads to memory at %#x, which cannot be accessed", fault.Addr())
	}
	return nil
}

// ErrorOf returns the error for any panic. It must be called while that is under way.
func ErrorOf(value any) error {
	if err := FaultOf(value); err != nil {
		return err
	}
	return mpierr.Intern.New("a fault in mpigo itself: %v\n%s", value, debug.Stack())
}

// Try runs f, and returns the error of a bad buffer in it.
func Try(f func()) (err error) {
	returned := false
	defer func() {
		if !returned {
			value := recover()
			if err = FaultOf(value); err == nil && value != nil {
				panic(value)
			}
		}
	}()
	f()
	returned = true
	return nil
}

// fail gives a request its error, unless it has one.
func (r *Request) fail(err error) {
	if r.failure == nil {
		r.failure = err
	}
}

// storeLine copies a whole message of a cache line at most into contiguous memory. A fault fails the request.
func (r *Request) storeLine(into, data []byte) {
	returned := false
	defer func() {
		if !returned {
			r.fail(ErrorOf(recover()))
		}
	}()
	copy(into, data)
	returned = true
}

// packOrClear fills dst with a send's bytes, or with zeros once its buffer has faulted, since a send that has begun
// must go on. It reports whether dst holds the data.
func (r *Request) packOrClear(dst []byte, offset int) bool {
	if r.failure == nil {
		r.failure = Try(func() { r.buffer.Pack(dst, offset) })
	}
	if r.failure != nil {
		clear(dst)
	}
	return r.failure == nil
}

// ErrAtSender is in the error of a receive whose sender has the bad buffer, and an error of its own.
var ErrAtSender = errors.New("could not read the buffer of its message")

func senderFailed(v Envelope) error {
	return mpierr.Buffer.New("rank %d %w (tag %d)", v.Source, ErrAtSender, v.Tag)
}

// readable reports whether the kernel will be able to read memory that is handed to it. It would
// otherwise break off in the middle of a stream.
func readable(data []byte) bool {
	return Try(func() {
		for i := 0; i < len(data); i += smallestPage {
			look(&data[i])
		}
		look(&data[len(data)-1])
	}) == nil
}

const smallestPage = 4096

//go:noinline
func look(b *byte) byte { return *b }
