package bind

import "mpigo/capi/host"

// The bits of Library.slowPath. While any is set, every call goes through serve, which has more to do than to run it.
// Any thread sets or clears a bit atomically; the host sets forProgress at each tick, from a thread of its own.
const (
	forStart = 1 << iota // the process has yet to join its job, which may start a trace or a check
	forLife              // MPI may not be live
	forTrace
	forEvents
	forCheck
	forProgress = host.TickBit
)

var _ = onOpen(func(l *Library) { l.setSlowPath(forStart|forLife, true) })

func (l *Library) setSlowPath(reason uint32, on bool) {
	if on {
		l.slowPath.Or(reason)
	} else {
		l.slowPath.And(^reason)
	}
}

// noteLife keeps calls on the slow path, where they are refused, unless MPI is live. It follows each call that may end MPI.
func (l *Library) noteLife() {
	l.setSlowPath(forLife, false)
	if !l.process.Live() { // asked second, so that another thread's end of MPI is not overwritten
		l.setSlowPath(forLife, true)
	}
}

// endSlowCall ends a call's slice, and delivers the events of MPI_T. It is called outside the gate.
func (l *Library) endSlowCall(s *traceSlice, number uint32, call *host.Call) {
	p := &procedures[number]
	if l.slowPath.Load()&forStart != 0 && joins(p) && l.process.Engine() != nil {
		if l.trace.Recorder() != nil { // this very call has started the trace
			l.setSlowPath(forTrace, true)
			host.ShowEveryCall()
			l.beginSlice(s, number, call)
		}
		if l.process.Checker() != nil {
			l.startCheck(p, call)
		}
		l.setSlowPath(forStart, false)
	}
	if l.slowPath.Load()&forLife != 0 {
		l.noteLife()
	}
	if s.recorder != nil {
		s.recorder.Leave(s.thread, p.errorOf(call))
	}
	if l.slowPath.Load()&forEvents != 0 {
		l.tools.Deliver(&l.tools)
	}
}

func joins(p *procedure) bool {
	return p.name == "MPI_Init" || p.name == "MPI_Init_thread" || p.name == "MPI_Session_init"
}
