package engine

import (
	"slices"
	"time"
)

// longWait is the time without progress after which a wait is watched. Shorter ones pay nothing.
const longWait = 100 * time.Millisecond

// A WaitWatcher follows one long wait, on its thread and inside the Gate.
type WaitWatcher interface {
	// Due reports whether Look should be called.
	Due() bool
	// Look is told what the wait needs, which it has been found to lack since Due. It may post.
	Look(needs []Need)
	// Leave says that the wait is over.
	Leave()
}

// Watch has each long wait call notice, and the watchers' active messages go to receive.
func (e *Engine) Watch(notice func() WaitWatcher, receive Handler) {
	e.waiting.notice = notice
	e.Handle(watchChannel, func(from *Peer, message []byte) {
		from.received--
		receive(from, message)
	})
}

// PostToWatcher sends an active message to a peer's watchers. It does not count as Activity.
func (e *Engine) PostToWatcher(p *Peer, message []byte) {
	e.Post(p, watchChannel, nil, message)
	p.sent--
}

// awaitWatched is the rest of an Await that has become long.
func (e *Engine) awaitWatched(w wait, reached func() bool, needs func() []Need) {
	watcher := e.waiting.notice()
	defer watcher.Leave() // a fault in a user's buffer ends a wait by a panic
	for !reached() {
		e.showWaiting(true)
		if e.Progress() {
			w = wait{}
		} else if !e.spin(&w) {
			switch {
			case !watcher.Due():
				e.idle(&w, reached)
			case reachedSoon(reached):
				return
			default:
				watcher.Look(needs())
			}
		}
		if e.Gate.Contended() {
			e.Gate.Outside(func() {})
		}
	}
}

// reachedSoon asks often enough for the waits that look deeper only every so many polls.
func reachedSoon(reached func() bool) bool {
	for range 64 {
		if reached() {
			return true
		}
	}
	return false
}

// commit sends the frame that was last reserved. Every frame is counted, here or where it is streamed.
func (p *Peer) commit() {
	p.link.Commit()
	p.sent++
}

// Activity counts what an engine has done.
type Activity struct {
	Sent, Received uint64 // frames, among the job's living ranks
	Steps          uint64 // of tasks that moved
}

// Activity also reports whether something is under way that goes on without any further call,
// such as a body behind a frame that has been counted.
func (e *Engine) Activity() (a Activity, underWay bool) {
	a.Steps = e.waiting.steps
	underWay = len(e.backlogged) > 0 || e.waiting.flushing > 0 || slices.ContainsFunc(e.tasks, func(t *running) bool { return t.busy || isLocal(t) })
	for _, p := range e.peers[:e.config.Size] {
		if p != nil && p.lost == nil {
			a.Sent, a.Received = a.Sent+p.sent, a.Received+p.received
			underWay = underWay || p.opening != nil || p.early != nil
		}
	}
	for _, r := range e.transfers {
		underWay = underWay || r.state != offered
	}
	return a, underWay
}
