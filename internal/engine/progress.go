package engine

import "slices"

// A Task is work that goes on in the background of other calls, such as a nonblocking collective.
type Task interface {
	// Step does what can be done without waiting. It may call users' code outside the Gate;
	// the engine does not step a task that is already in a Step.
	Step() (moved, finished bool)
}

// A LocalTask needs no other rank, so Drain waits for it.
type LocalTask interface {
	Task
	NeedsNobody()
}

func isLocal(t *running) bool {
	_, local := t.task.(LocalTask)
	return local && !t.finished
}

type running struct {
	task           Task
	busy, finished bool
}

// AddTask steps a task during all progress until it has finished.
func (e *Engine) AddTask(t Task) {
	// Finished entries are kept past the end of the list, so that a task costs no allocation.
	n := len(e.tasks)
	e.tasks = slices.Grow(e.tasks, 1)[:n+1]
	if e.tasks[n] == nil {
		e.tasks[n] = new(running)
	}
	*e.tasks[n] = running{task: t}
	e.WakeWaiters()
}

// Progress does what can be done without waiting, and reports whether anything was.
func (e *Engine) Progress() (moved bool) {
	e.awaitedDone, e.polled = false, true
	for _, p := range e.providers {
		busy, err := p.Poll((*sink)(e))
		if err != nil {
			e.onProviderError(err)
			busy = true
		}
		moved = moved || busy
	}
	if len(e.self.frames)|len(e.backlogged)|len(e.tasks) != 0 {
		moved = e.progressLocally() || moved
	}
	if moved {
		e.WakeWaiters()
	}
	return moved
}

func (e *Engine) progressLocally() (moved bool) {
	moved = len(e.self.frames) > 0
	if moved {
		e.self.poll((*sink)(e), e.config.Rank)
	}
	moved = e.pushBacklogs() || moved
	finished := false
	// While a step is outside the gate, another thread may shorten the list.
	for i := 0; i < len(e.tasks); i++ {
		if t := e.tasks[i]; !t.busy && !t.finished {
			var stepped bool
			t.busy = true
			stepped, t.finished = t.task.Step()
			t.busy = false
			if stepped || t.finished {
				e.waiting.steps++
			}
			moved, finished = moved || stepped || t.finished, finished || t.finished
		}
	}
	if finished {
		e.dropFinished()
	}
	return moved
}

func (e *Engine) dropFinished() {
	kept := 0
	for i, t := range e.tasks {
		if t.finished {
			t.task = nil
		} else {
			e.tasks[i], e.tasks[kept] = e.tasks[kept], t
			kept++
		}
	}
	e.tasks = e.tasks[:kept]
}
