package bind

import (
	"sync/atomic"
	"syscall"

	"mpigo/capi/host"
	"mpigo/pmpi/trace"
	"mpigo/pmpi/tracer"
)

// traceState is what makes recording a call quick.
type traceState struct {
	tracer.Tracer

	procedures []atomic.Uint32 // their labels, by number
	// The name of the object of the latest call, and its label. They belong to the gate.
	name  string
	label trace.Label
	// threads holds a page of a C stack, and in the low bits the id of its thread. Any thread
	// may replace an entry; each is one word, so a reader never pairs a page with the id of another.
	threads [64]atomic.Uint64
}

var _ = onOpen(func(l *Library) {
	l.trace.procedures = make([]atomic.Uint32, len(procedures))

})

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
	handle := call.Args[p.owner.argument]
	switch p.owner.kind {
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
