package file

// stepSize bounds the work of one step of a nonblocking access, and so how long it delays a test or a message.
const stepSize = 1 << 20

// An independentQueue runs a file's nonblocking independent accesses, in the order of their calls: a step
// at a time, during later calls and while the program is outside MPI.
type independentQueue struct {
	queue []*access
}

func (s *independentQueue) enqueue(a *access) {
	s.queue = append(s.queue, a)
	if len(s.queue) == 1 {
		a.file.engine.AddTask(s)
	}
}

// Step makes the queue an engine.Task.
func (s *independentQueue) Step() (moved, finished bool) {
	for budget := stepSize; budget > 0 && len(s.queue) > 0; {
		a := s.queue[0]
		if a.callsProgram() && a.file.engine.InBackground() {
			break
		}
		before, most := a.moved, budget
		if a.file.storage.pipe && a.size > 0 {
			most = min(most, a.file.storage.room(a.direction))
		}
		if most == 0 {
			break
		}
		a.advance(most)
		moved = true
		budget -= a.moved - before + callCost
		if a.finished {
			s.queue[0], s.queue = nil, s.queue[1:]
		}
	}
	return moved, len(s.queue) == 0
}

// NeedsNobody has the engine finish the accesses before the process leaves MPI, even if their requests were freed.
func (s *independentQueue) NeedsNobody() {}

// awaitStarted lets a blocking call see the effect of the nonblocking ones before it.
func (f *File) awaitStarted() {
	if len(f.started.queue) > 0 {
		f.engine.Await(func() bool { return len(f.started.queue) == 0 }, f.needs)
	}
}
