package coll

// A nonblocking run is a task of the engine's only while it can go on. When it has to wait for a transfer it is parked,
// and the end of that transfer wakes it. So the cost of progress does not grow with the number of runs.

// activeRuns is a ring of a process's nonblocking runs that are unfinished.
type activeRuns struct {
	next   *Run // the one to be looked at
	driven bool
	byTag  map[callID]bool // made when a message has to be told from those of calls that are over
}

type callID struct {
	team *Team
	tag  int32
}

func (a *activeRuns) add(r *Run) {
	r.before, r.after = r, r
	if a.next == nil {
		a.next = r
	} else {
		r.before, r.after = a.next.before, a.next
		r.before.after, r.after.before = r, r
	}
	if a.byTag != nil {
		a.byTag[callID{r.team, r.tag}] = true
	}
}

func (a *activeRuns) remove(r *Run) {
	if a.byTag != nil {
		delete(a.byTag, callID{r.team, r.tag})
	}
	r.before.after, r.after.before = r.after, r.before
	if r.after == r {
		a.next, a.byTag = nil, nil
	} else if a.next == r {
		a.next = r.after
	}
	r.before, r.after = nil, nil
}

func (a *activeRuns) has(t *Team, tag int32) bool {
	if a.next != nil && a.byTag == nil {
		a.byTag = map[callID]bool{}
		for r, more := a.next, true; more; r, more = r.after, r.after != a.next {
			a.byTag[callID{r.team, r.tag}] = true
		}
	}
	return a.byTag[callID{t, tag}]
}

// Step makes the ring a task, which looks at one parked run at a time for the reason of a long wait.
func (a *activeRuns) Step() (moved, finished bool) {
	r := a.next
	if r == nil {
		a.driven = false
		return false, true
	}
	a.next = r.after
	if r.parked && r.err == nil && r.search.due() {
		r.findCauseOfWait()
		moved = r.err != nil
	}
	if moved {
		r.wake()
	}
	return moved, false
}

// Launch starts the run, which then goes on during the engine's progress.
func (r *Run) Launch() {
	r.team.active.add(r)
	r.begin()
	if _, finished := (*task)(r).Step(); !finished {
		r.team.Engine.AddTask((*task)(r))
	}
}

type task Run

func (t *task) Step() (moved, finished bool) {
	r := (*Run)(t)
	before := r.next
	finished = r.advance() || r.park()
	return r.next != before, finished
}

// park reports whether the run waits for a transfer.
func (r *Run) park() bool {
	if r.settled == len(r.pending) || r.pending[r.settled].request.Done() {
		return false
	}
	r.parked = true
	r.pending[r.settled].request.OnDone = r.onDone
	if a := &r.team.active; !a.driven {
		a.driven = true
		r.team.Engine.AddTask(a)
	}
	return true
}

func (r *Run) wake() {
	if r.parked {
		r.parked = false
		r.team.Engine.AddTask((*task)(r))
	}
}
