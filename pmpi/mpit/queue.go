package mpit

import (
	"slices"
	"sync"

	"mpigo/internal/mpi"
)

// mostQueued bounds the events that one MPI call may leave for its end.
const mostQueued = 1 << 15

// SafetyLevels is the number of the standard's callback safety levels.
const SafetyLevels = 4

// An eventQueue keeps events until the call that raised them has left the gate. So callbacks run
// one at a time and may do anything, which is the lowest safety level and suits every callback.
type eventQueue struct {
	mu            sync.Mutex // guards the rest, and the registrations; not held during a callback
	observing     bool
	registrations []*Registration
	due           []delivery
	delivering    bool
}

// A Callback is a tool's function and its data, as the caller of Deliver understands them.
type Callback struct{ Function, Data uintptr }

// A Registration is a tool's interest in one type of event.
type Registration struct {
	Handle uintptr // for the caller to set

	typ       *EventType
	comm      *mpi.Comm // nil for all
	callbacks [SafetyLevels]Callback
	onDropped uintptr
	dropped   int
	ended     bool
}

// A delivery is an event, if that has a type, or other news for a registration.
type delivery struct {
	to      *Registration
	event   Event
	dropped int // just before it
	onFree  Callback
}

// Register returns a registration that has no callback yet.
func (t *Interface) Register(typ *EventType, comm *mpi.Comm) *Registration {
	q, r := &t.events, &Registration{typ: typ, comm: comm}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.registrations = append(q.registrations, r)
	if !q.observing {
		q.observing = true
		t.process.Observe(q)
	}
	return r
}

// SetCallback sets or, with no function, removes the callback of a safety level.
func (t *Interface) SetCallback(r *Registration, level int, c Callback) {
	t.events.mu.Lock()
	defer t.events.mu.Unlock()
	r.callbacks[level] = c
}

// SetDroppedHandler sets the function that hears of events that did not fit the queue.
func (t *Interface) SetDroppedHandler(r *Registration, function uintptr) {
	t.events.mu.Lock()
	defer t.events.mu.Unlock()
	r.onDropped, r.dropped = function, 0
}

// Unregister ends a registration. The next Deliver reports that, after any callback that is running.
func (t *Interface) Unregister(r *Registration, onFree Callback) {
	q := &t.events
	q.mu.Lock()
	defer q.mu.Unlock()
	r.ended = true
	q.registrations = slices.DeleteFunc(q.registrations, func(other *Registration) bool { return other == r })
	q.due = append(q.due, delivery{to: r, onFree: onFree})
}

func (q *eventQueue) clear() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, r := range q.registrations {
		r.ended = true
	}
	q.registrations = nil
}

// callback returns the one of the lowest level, or none.
func (r *Registration) callback() Callback {
	for _, c := range r.callbacks {
		if c.Function != 0 && !r.ended {
			return c
		}
	}
	return Callback{}
}

func (q *eventQueue) raise(e *Event, context uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, r := range q.registrations {
		switch {
		case r.typ != e.Type || r.comm != nil && r.comm.Context() != context || r.callback().Function == 0:
		case len(q.due) >= mostQueued:
			r.dropped++
		default:
			e.Time = Now()
			q.due = append(q.due, delivery{to: r, event: *e, dropped: r.dropped})
			r.dropped = 0
		}
	}
}

// A Tool calls callbacks.
type Tool interface {
	Event(c Callback, r *Registration, e *Event)
	Dropped(c Callback, r *Registration, count int)
	Freed(c Callback, r *Registration)
}

// Deliver calls the callbacks that are due, unless a thread is already doing so. Any thread may
// call it at any time, from outside the gate.
func (t *Interface) Deliver(tool Tool) {
	q := &t.events
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.delivering {
		return
	}
	q.delivering = true
	for len(q.due) > 0 {
		for _, r := range q.registrations {
			if r.dropped > 0 {
				q.due = append(q.due, delivery{to: r, dropped: r.dropped})
				r.dropped = 0
			}
		}
		batch := q.due
		q.due = nil
		for i := range batch {
			q.deliver(tool, &batch[i])
		}
		if q.due == nil {
			q.due = batch[:0]
		}
	}
	q.delivering = false
}

// deliver lets go of the lock while a callback runs.
func (q *eventQueue) deliver(tool Tool, d *delivery) {
	r := d.to
	callback, onDropped := r.callback(), r.onDropped
	q.mu.Unlock()
	defer q.mu.Lock()
	if d.onFree.Function != 0 {
		tool.Freed(d.onFree, r)
	}
	if d.dropped > 0 && onDropped != 0 && callback.Function != 0 {
		tool.Dropped(Callback{onDropped, callback.Data}, r, d.dropped)
	}
	if d.event.Type != nil && callback.Function != 0 {
		tool.Event(callback, r, &d.event)
	}
}
