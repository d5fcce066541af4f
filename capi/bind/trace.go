package bind

import (
	"sync/atomic"
	"syscall"

	"mpigo/capi/host"
	"mpigo/pmpi/trace"
	"mpigo/pmpi/tracer"
)

// The reasons for which calls are watched.
const (
	forStart = 1 << iota // the process has yet to join its job, which may start a trace
	forLife              // MPI may not be live
	forTrace
	forEvents
	forCheck
	forProgress = host.TickBit
)

// traceState is what makes recording a call quick.
type traceState struct {
	tracer.Tracer

	procedures []atomic.Uint32 // their labels, by number
	// The name of the object of the latest call, and its label. They belong to the gate.
	name  string
	label trace.Label
	// threads holds a page of a C stack, and in the low bits the id of its thread.
	threads [64]atomic.Uint64
}

var _ = onOpen(func(l *Library) {
	l.trace.procedures = make([]atomic.Uint32, len(procedures))
	l.watch(forStart|forLife, true)
})

func (l *Library) watch(reason uint32, on bool) {
	if on {
		l.watched.Or(reason)
	} else {
		l.watched.And(^reason)
	}
}

// noteLife has calls watched, and so checked, unless MPI is live. It follows each call that may end MPI.
func (l *Library) noteLife() {
	l.watch(forLife, false)
	if !l.process.Live() { // asked second, so that another thread's end of MPI is not overwritten
		l.watch(forLife, true)
	}
}

// A traceSlice is one call's part of the trace.
type traceSlice struct {
	began    int64
	recorder *trace.Recorder // nil unless the call's beginning has been recorded
	thread   int
}

// beginSlice is called inside the gate, if the procedure enters that.
func (l *Library) beginSlice(s *traceSlice, number uint32, call *host.Call) {
	recorder := l.trace.Recorder()
	if recorder == nil || number == 0 || procedures[number].untraced {
		return
	}
	s.thread = l.trace.thread(call)
	if recorder.Enter(s.began, s.thread, l.trace.procedureLabel(recorder, number), l.objectLabel(recorder, &procedures[number], call)) {
		s.recorder = recorder
	}
}

// endWatched ends a call's slice, and delivers the events of MPI_T. It is called outside the gate.
func (l *Library) endWatched(s *traceSlice, number uint32, call *host.Call) {
	p := &procedures[number]
	if l.watched.Load()&forStart != 0 && joins(p) && l.process.Engine() != nil {
		if l.trace.Recorder() != nil { // this very call has started the trace
			l.watch(forTrace, true)
			host.ShowEveryCall()
			l.beginSlice(s, number, call)
		}
		if l.process.Checker() != nil {
			l.startCheck(p, call)
		}
		l.watch(forStart, false)
	}
	if l.watched.Load()&forLife != 0 {
		l.noteLife()
	}
	if s.recorder != nil {
		s.recorder.Leave(s.thread, p.errorOf(call))
	}
	if l.watched.Load()&forEvents != 0 {
		l.tools.Deliver(&l.tools)
	}
}

func joins(p *procedure) bool {
	return p.name == "MPI_Init" || p.name == "MPI_Init_thread" || p.name == "MPI_Session_init"
}

// errorOf returns the code of a call that has failed. A few procedures return a handle instead.
func (p *procedure) errorOf(call *host.Call) int32 {
	if call.Result == 0 || p.returnsValue {
		return 0
	}
	return int32(call.Result)
}

func (t *traceState) procedureLabel(r *trace.Recorder, number uint32) trace.Label {
	label := t.procedures[number].Load()
	if label == 0 {
		label = uint32(r.Label(procedures[number].name))
		t.procedures[number].Store(label)
	}
	return trace.Label(label)
}

// objectLabel returns the name of the communicator or window that a call is on.
func (l *Library) objectLabel(r *trace.Recorder, p *procedure, call *host.Call) trace.Label {
	if p.anytime || p.owner.byPointer {
		return 0
	}
	name := ""
	switch handle := call.Args[p.owner.argument]; p.owner.kind {
	case commKind:
		if comm := l.comms.find(handle); comm != nil {
			name = comm.Name()
		}
	case winKind:
		if win := l.wins.find(handle); win != nil {
			name = win.Name()
		}
	}
	if name == "" {
		return 0
	}
	if t := &l.trace; name != t.name {
		t.name, t.label = name, r.Label(name)
	}
	return l.trace.label
}

// thread returns the caller's id. A call lies on its thread's stack, which saves asking the kernel each time.
func (t *traceState) thread(call *host.Call) int {
	const idBits = 22 // PID_MAX_LIMIT
	page := uint64(wordOf(call) >> 12)
	slot := &t.threads[page*0x9e3779b97f4a7c15>>58]
	known := slot.Load()
	if known>>idBits != page {
		known = page<<idBits | uint64(syscall.Gettid())
		slot.Store(known)
	}
	return int(known & (1<<idBits - 1))
}

func (l *Library) pauseTrace(level int) {
	if recorder := l.trace.Recorder(); recorder != nil && level >= 0 {
		recorder.Pause(level == 0)
	}
}
