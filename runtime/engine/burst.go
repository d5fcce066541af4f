package engine

import "time"

const (
	// standBackTime lets a sender of small messages get several cache lines ahead.
	standBackTime = 500 * time.Nanosecond
	// longestBurst bounds how many of a remote peer's frames are left to pile up.
	longestBurst = 64
)

// StandBack is for a rank that has caught up with a burst, and needs much more of it before it can go on.
// Polling at once would take each cache line, or the socket, from the sender just before that needs it.
//
// burst is asked only if there is a network. It returns the peer that the first request
// receives from, or nil, and how many in a row do, counting no further than most.
func (e *Engine) StandBack(burst func(most int) (sender *Peer, messages int)) {
	if e.config.Crowded || e.Gate.Shared() {
		return
	}
	rest := standBackTime
	if len(e.networks) != 0 {
		sender, messages := burst(longestBurst)
		if sender == nil || sender.remote == nil || messages < 2 || e.Progress() {
			return
		}
		rest = time.Duration(messages-1) * sender.remote.frameTime // the last cannot have left any sooner
	}
	for until := e.waiting.clock() + rest; e.waiting.clock() < until; {
	}
}

// AwaitsShortMessage reports whether this is an unmatched receive whose message will need no answer.
func (r *Request) AwaitsShortMessage() bool {
	return r.state == posted && r.buffer.Size() <= remoteCopyLimit
}
