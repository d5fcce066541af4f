package bind

import (
	"slices"
	"strings"
	"sync"

	"mpigo/capi/host"
	"mpigo/internal/check"
	"mpigo/internal/check/span"
	"mpigo/internal/check/variable"
	"mpigo/internal/mpi"
	"mpigo/internal/symbol"
)

// The checker sees messages, collectives and windows in the runtime. This file adds what only C has:
// where each call is made and by which thread, and the program's memory. check_arguments.go adds the handles.

type checkState struct {
	*check.Checker
	roles    []roles  // by the procedure's number
	scripted sync.Map // whether each return address is in mpi4py

	mu     sync.Mutex
	inside []*checkedCall // the calls under way
	code   symbol.Map
}

// A checkedCall is one call under the checker, from its arrival to its return.
type checkedCall struct {
	library   *Library
	procedure *procedure
	roles     *roles
	origin    uintptr
	source    symbol.Source
	thread    int
	beside    *checkedCall // a call of another thread that was under way
}

// startCheck follows the call that has joined the job.
func (l *Library) startCheck(p *procedure, call *host.Call) {
	l.check.Checker, l.check.roles = l.process.Checker(), readRoles()
	l.gate.Enter()
	l.check.SetCaller(l.check.CallerAt(p.name, call.Origin(), symbol.Source{}))
	host.WatchHeap(func(host.Block) {})
	l.gate.Leave()
	host.ShowEveryCall()
	l.setSlowPath(forCheck, true)
}

// checked returns the procedure that serves one call under the checker's eyes. It is called outside the gate.
func (l *Library) checked(number uint32, call *host.Call) *procedure {
	p := procedures[number]
	if p.anytime || !l.process.Live() {
		return &procedures[number]
	}
	v := &checkedCall{library: l, procedure: &procedures[number], roles: &l.check.roles[number], origin: call.Origin(), thread: l.trace.thread(call)}
	if host.HasPython() && l.check.isScripted(v.origin) {
		v.source.File, v.source.Line = host.PythonLine()
	}
	l.check.arrive(v)
	p.call = v.serve
	return &p
}

func (s *checkState) isScripted(origin uintptr) bool {
	scripted, known := s.scripted.Load(origin)
	if !known {
		s.mu.Lock()
		scripted = strings.Contains(s.code.OwnSite(uint64(origin)).Path, "/mpi4py/")
		s.mu.Unlock()
		s.scripted.Store(origin, scripted)
	}
	return scripted.(bool)
}

func (s *checkState) arrive(v *checkedCall) {
	if v.roles.anyThread {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, other := range s.inside {
		if other.thread != v.thread {
			v.beside = other
			break
		}
	}
	s.inside = append(s.inside, v)
}

// depart reports whether the thread is still inside another call.
func (s *checkState) depart(v *checkedCall) (nested bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inside = slices.DeleteFunc(s.inside, func(other *checkedCall) bool { return other == v })
	return slices.ContainsFunc(s.inside, func(other *checkedCall) bool { return other.thread == v.thread })
}

func (v *checkedCall) caller() *check.Caller {
	return v.library.check.CallerAt(v.procedure.name, v.origin, v.source)
}

func (v *checkedCall) serve(l *Library, a *host.Args) error {
	c, caller := &l.check, v.caller()
	outer := c.SetCaller(caller)
	defer func() {
		c.SetCaller(caller)
		if c.depart(v) {
			c.SetCaller(outer)
		}
	}()
	host.WatchHeap(func(b host.Block) { c.MemoryFreed(blockOf(b)) })
	c.Entering()
	v.checkThread()
	v.beside = nil
	if v.roles.receives {
		l.process.Engine().Progress() // a ready send that has come by now is known to be early
		c.SetCaller(caller)
	}
	freed := v.before(a)
	c.Settle()
	c.SetCaller(caller)
	err := v.procedure.call(l, a)
	c.SetCaller(caller)
	if freed.kind != 0 && !l.mustBeFreed(freed) {
		c.Freed(freed)
	}
	if err == nil {
		v.after(a)
	}
	if l.process.Live() {
		c.Settle()
		c.Returning()
	}
	return err
}

func (v *checkedCall) checkThread() {
	l := v.library
	if v.roles.anyThread || l.process.CheckInitialized() != nil {
		return
	}
	level, main := l.process.ThreadLevel(), v.thread == l.world.mainThread
	switch {
	case v.procedure.name == "MPI_Finalize" && !main:
		l.check.BreaksThreadLevel("only the thread that has initialised MPI may finalise it", nil)
	case v.procedure.name == "MPI_Finalize" && v.beside != nil && level == mpi.ThreadMultiple:
		l.check.BreaksThreadLevel("MPI may be finalised only when all threads have ended their calls", v.beside.caller())
	case l.process.Threaded(): // sessions have levels of their own
	case level <= mpi.ThreadFunneled && !main:
		l.check.BreaksThreadLevel("under "+level.String()+", only the main thread may call MPI", nil)
	case level == mpi.ThreadSerialized && v.beside != nil:
		l.check.BreaksThreadLevel("under MPI_THREAD_SERIALIZED, only one thread at a time may call MPI", v.beside.caller())
	}
}

// checkFailure is told of an error that ends the job.
func (l *Library) checkFailure(p *procedure, err error) {
	if l.slowPath.Load()&forCheck != 0 && !p.anytime && l.process.Live() {
		l.check.Failed(err)
	}
}

// checkedStatus returns the status with which the process exits.
func (l *Library) checkedStatus(status int) int {
	if c := l.process.Checker(); status == 0 && c != nil && c.Verdict() != nil {
		return 1
	}
	return status
}

// A program is the process around the library, as the watch and the checker see it.
type program struct{ host.Program }

func blockOf(b host.Block) check.Block {
	return check.Block{Span: span.Span{Low: b.Start, High: b.Start + b.Size}, Procedure: b.Procedure, From: b.From}
}

func (program) Block(address int) (check.Block, bool) {
	b, found := host.FindBlock(address)
	return blockOf(b), found
}

func (program) Sanitized() bool          { return host.Sanitized() }
func (program) Poisoned(s span.Span) int { return host.Poisoned(s.Low, s.High-s.Low) }

func (program) IsDead(address int) bool {
	return host.IsDead(address) || host.Sanitized() && host.Poisoned(address, 1) != 0
}

func (program) Frames(address int) (calling, holding variable.Frame) {
	a, b := host.Frames(address)
	return variable.Frame(a), variable.Frame(b)
}

var _ check.Program = program{}
