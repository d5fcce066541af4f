package bind

import (
	"runtime/debug"
	"slices"

	"mpigo/capi/host"
	"mpigo/runtime/mpierr"
)

// A procedure is what Serve needs to know of an entry in the API table.
type procedure struct {
	name          string
	call          func(*Library, *host.Args) error
	anytime       bool
	returnsErrors bool
	returnsValue  bool
	owner         owner
}

// An owner says which argument a procedure's errors are raised on.
type owner struct {
	kind      handleKind
	argument  int
	byPointer bool
}

// procedures grows only while the package initialises. Its first is for the native procedures,
// which come to Go only to raise this error.
var procedures = []procedure{{anytime: true, call: func(*Library, *host.Args) error {
	return mpierr.Arg.New("the pointer for the result is NULL")
}}}

func register(chapter []procedure) bool {
	for _, p := range chapter {
		if p.returnsErrors {
			p.call = asToolCall(p)
		}
		procedures = append(procedures, p)
	}
	return true
}

func lookUp(p *host.Procedure) uint32 {
	name := p.Name()
	number := uint32(max(0, slices.IndexFunc(procedures, func(p procedure) bool { return p.name == name })))
	p.Number.Store(number)
	return number
}

// A refusal is what a decoder panics with.
type refusal struct{ err error }

func refuse(class mpierr.Class, format string, args ...any) {
	panic(refusal{class.New(format, args...)})
}

// Serve runs one call. The usual one is serveAny and run in one frame, with nothing to wait for or to record.
func (l *Library) Serve(call *host.Call) {
	p := &procedures[call.Procedure.Number.Load()]
	if p.anytime || l.watched.Load() != 0 || !l.process.Live() || !l.process.EnterAlone() {
		l.serveAny(call)
		return
	}
	returned := false
	defer func() {
		if !returned {
			l.raise(p, call, errorFromPanic(recover()))
			l.process.Leave()
		}
	}()
	if host.HasNotes() {
		l.postNotes()
	}
	err := p.call(l, &call.Args)
	if returned = true; err != nil {
		l.raise(p, call, err)
	}
	l.process.Leave()
}

func (l *Library) serveAny(call *host.Call) {
	number := call.Procedure.Number.Load()
	if number == 0 {
		number = lookUp(call.Procedure)
	}
	if l.watched.Load() != 0 {
		l.serveWatched(number, call)
		return
	}
	p := &procedures[number]
	if !p.anytime {
		l.process.Enter()
	}
	if err := l.run(p, call); err != nil {
		l.raise(p, call, err)
	}
	if !p.anytime {
		l.process.Leave()
	}
}

func (l *Library) run(p *procedure, call *host.Call) (err error) {
	if !l.process.Live() && !p.anytime {
		return l.process.CheckInitialized()
	}
	returned := false
	defer func() {
		if !returned {
			err = errorFromPanic(recover())
		}
	}()
	if host.HasNotes() && !p.anytime {
		l.postNotes()
	}
	err = p.call(l, &call.Args)
	returned = true
	return err
}

func errorFromPanic(value any) error {
	switch value := value.(type) {
	case refusal:
		return value.err
	case interface{ Addr() uintptr }:
		return mpierr.Buffer.New("an argument leads to memory at %#x, which cannot be accessed", value.Addr())
	}
	return mpierr.Intern.New("a fault in mpigo itself: %v\n%s", value, debug.Stack())
}
