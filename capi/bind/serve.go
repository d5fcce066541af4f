package bind

import (
	"slices"

	"mpigo/capi/host"
	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
	"mpigo/pmpi/trace"
)

// A procedure is what serve needs to know of an entry in the API table.
type procedure struct {
	name          string
	call          func(*Library, *host.Args) error
	anytime       bool
	untraced      bool // a step of the library's own, and no call of the program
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

// orRefuse returns the value, or refuses the call with the error.
func orRefuse[T any](value T, err error) T {
	if err != nil {
		panic(refusal{err})
	}
	return value
}

// residentServer returns what runs a call on the resident goroutine. The usual call, with nothing to wait for or
// to record, costs three tests before its decoder and has no defer: recoverResident ends it if it panics. serve takes all others.
//
//go:noinline
func (l *Library) residentServer() func(*host.Call) {
	var usual [1024]func(*Library, *host.Args) error // by number; nil for those that do not enter the gate
	for number, p := range procedures {
		if !p.anytime {
			usual[number] = p.call
		}
	}
	return func(call *host.Call) {
		decoder := usual[call.Procedure.Number.Load()%uint32(len(usual))]
		if decoder == nil || l.slowPath.Load() != 0 || !l.gate.TryEnterFavoured() {
			l.serve(call, (*engine.Gate).EnterFavoured)
			return
		}
		if err := decoder(l, &call.Args); err != nil {
			l.raise(procedureOf(call), call, err)
		}
		l.gate.Leave()
	}
}

// recoverResident ends a usual call whose decoder has panicked.
func (l *Library) recoverResident(call *host.Call, value any) {
	l.raise(procedureOf(call), call, errorFromPanic(value))
	l.gate.Leave()
}

func procedureOf(call *host.Call) *procedure { return &procedures[call.Procedure.Number.Load()] }

// serve runs any call, from any thread: it enters the gate, runs the decoder, and raises its error.
// Only the usual call on the resident goroutine takes a shorter way.
func (l *Library) serve(call *host.Call, enter func(*engine.Gate)) {
	number := call.Procedure.Number.Load()
	if number == 0 {
		number = lookUp(call.Procedure)
	}
	p, slow := &procedures[number], l.slowPath.Load() != 0
	var slice traceSlice
	if slow {
		slice.began = trace.Now()
		if l.slowPath.Load()&forCheck != 0 {
			p = l.checked(number, call)
		}
	}
	if !p.anytime {
		enter(l.gate)
	}
	if slow {
		l.beginSlice(&slice, number, call)
	}
	if err := l.run(p, call); err != nil {
		l.raise(p, call, err)
	}
	switch due := l.slowPath.Load()&forProgress != 0; {
	case !p.anytime:
		if due {
			l.catchUp()
		}
		l.gate.Leave()
	case due && l.process.Live() && host.Alone(): // such calls, too, keep the background goroutine away
		enter(l.gate)
		if host.Alone() {
			l.catchUp()
		}
		l.gate.Leave()
	}
	if slow {
		l.endSlowCall(&slice, number, call)
	}
}

func (l *Library) catchUp() {
	l.setSlowPath(forProgress, l.process.Live() && l.process.Engine().CatchUp())
}

func (l *Library) run(p *procedure, call *host.Call) error {
	if !l.process.Live() && !p.anytime {
		return l.process.CheckInitialized()
	}
	return l.runDecoder(p.call, &call.Args)
}

// runDecoder turns a decoder's panic, which is a refusal or a fault, into an interruption.
func (l *Library) runDecoder(decoder func(*Library, *host.Args) error, a *host.Args) (err error) {
	returned := false
	defer func() {
		if !returned {
			err = errorFromPanic(recover())
		}
	}()
	err = decoder(l, a)
	returned = true
	return err
}

func errorFromPanic(value any) error {
	if refused, ok := value.(refusal); ok {
		return interruption{refused.err, true}
	}
	return interruption{engine.ErrorOf(value), false}
}
