package engine

import "time"

// Survive says that the job outlives its ranks' deaths. A loss is then an error of class ProcFailed,
// and leaves the receives from AnyPeer to their owners, who know which ranks could match them.
func (e *Engine) Survive() { e.survives = true }

// Survives reports whether Survive has been called.
func (e *Engine) Survives() bool { return e.survives }

// NoteDeath has the engine go on without a peer that is known to be dead, once its last frames have been taken.
func (e *Engine) NoteDeath(peer int, err error) {
	p := e.Peer(peer)
	e.AddTask(&death{engine: e, peer: p, err: err, received: p.received, since: e.waiting.clock()})
}

// Nothing more is waiting from a peer that has been silent for this long, in which every provider has been polled in full.
const (
	silentPolls = 40
	silentTime  = 50 * time.Microsecond
)

// A death is a task that waits for that.
type death struct {
	engine   *Engine
	peer     *Peer
	err      error
	received uint64 // frames, when the silence began
	since    time.Duration
	polls    int
}

// Step always claims to have moved, so that the rank polls on and does not sleep.
func (d *death) Step() (moved, finished bool) {
	now := d.engine.waiting.clock()
	if d.peer.received != d.received {
		d.received, d.since, d.polls = d.peer.received, now, 0
	}
	d.polls++
	finished = d.polls > silentPolls && now-d.since > silentTime
	if finished {
		d.engine.lose(d.peer, d.err)
	}
	return true, finished
}
