package coll

import (
	"errors"

	"mpigo/internal/engine"
)

// A nonblocking call that takes one turn is made on the board too, as a task, by the same functions as a blocking call.
// Where that would wait, a task stalls: the function returns as if it had failed, and is called again when the wait
// is over. It then finds its post made, and it stalls only before a step has any effect, so nothing is done twice.
//
// A rank's calls use the board one at a time, in the order in which they were made.

var errStalled = errors.New("the task has to wait")

// takesAsTask reports, alike on all ranks, whether a nonblocking call is made on the board.
func (b *board) takesAsTask(c *Call) bool {
	switch {
	case b.size < b.team.size || ownSizes>>c.Kind&1 != 0 || !b.takes(c):
		return false
	case c.Kind == Barrier:
		return true
	case c.Kind.reduces():
		return c.Op.Predefined() && c.bytes <= smallestPiece && !b.sharesAreFaster(c.bytes, b.size-1, c.Op)
	}
	d := blockMove{in: &c.In, out: &c.Out}
	d.describe(c)
	_, turns := b.cut(&d)
	return turns == 1 && d.bytes <= smallestPiece
}

// start takes the team's latest call. One that has been refused only keeps this rank in step with the others.
func (b *board) start(c *Call, s stamp, refusal error) *Run {
	t := b.team
	r := t.spareRun()
	r.team, r.call, r.stamp, r.tag, r.number = t, *c, s, t.callTag(), t.calls
	r.board, r.running, r.err = b, true, refusal
	r.call.keepArrays(&r.layout.kept)
	t.active.add(r)
	b.tasks = append(b.tasks, r)
	if len(b.tasks) == 1 && !b.advance(r) && !b.driven {
		b.driven = true
		t.Engine.AddTask(b)
	}
	return r
}

// Step makes the board an engine.Task while it has calls to make.
func (b *board) Step() (moved, finished bool) {
	for len(b.tasks) > 0 && (!b.busy || b.reached()) {
		b.advance(b.tasks[0])
		moved = true
	}
	b.driven = len(b.tasks) > 0
	return moved, !b.driven
}

// advance takes the first task as far as it goes without waiting, and reports whether that was to its end.
func (b *board) advance(r *Run) bool {
	t := b.team
	if !b.busy {
		b.beginCall(r.stamp, r.number)
		b.err, b.hasRoom, b.announced = r.err, false, false
	}
	b.turn, b.stalls = b.first, true
	if b.err == nil && !b.hasRoom {
		b.awaitRoom(b.first)
		b.hasRoom = b.err == nil
	}
	if b.err == nil {
		if fault := engine.Try(func() { b.runWithinHost(&r.call) }); fault != nil {
			t.tellAll(r.tag, r.stamp, fault)
			b.err = fault
		}
	}
	b.stalls = false
	if b.err == errStalled {
		b.err = nil
		return false
	}
	b.finishTask(r)
	return true
}

func (b *board) finishTask(r *Run) {
	t := b.team
	r.err = b.endCall()
	r.running = false
	t.active.remove(r)
	if len(b.tasks) == 1 {
		b.tasks = b.tasks[:0] // which keeps the memory
	} else {
		b.tasks = b.tasks[1:]
	}
	if b.observed && b.announced {
		t.observe(Event{Action: Finished}, r.stamp, r.tag)
	}
	if len(b.tasks) == 0 && t.board != b {
		b.close()
	}
}

// awaitRoom waits until a post of any size can be made in a turn.
func (b *board) awaitRoom(turn ticket) {
	i := turn.index()
	if used := max(b.slotUsed[i], b.cellUsed[i&b.cellMask]); used > b.safe {
		b.awaitReaders(used)
	}
}

// awaitPosts has a task stall before a step that reads the posts of these ranks. It reports whether the step may be taken.
func (b *board) awaitPosts(turn ticket, ranks []int) bool {
	for i := 0; b.stalls && i < len(ranks) && b.err == nil; i++ {
		if posted := &b.pages[ranks[i]].slots[turn.index()].ticket; ranks[i] != b.rank && posted.Load() != uint64(turn) {
			b.await(ranks[i], posted, turn, turn)
		}
	}
	return b.err == nil
}

// awaitTasks comes before a blocking call.
func (b *board) awaitTasks() {
	if len(b.tasks) > 0 {
		b.team.Engine.Await(func() bool { return len(b.tasks) == 0 }, b.needs)
	}
}
