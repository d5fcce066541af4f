package engine

import (
	"time"

	"mpigo/internal/shmem"
)

const (
	// LongestBurst bounds how many of a peer's frames are left to pile up.
	LongestBurst = 64
	// localFrameTime is the least in which a rank on this host sends a message, its call included.
	localFrameTime = 40 * time.Nanosecond
)

// BackOff pauses a rank that has caught up with a sender, and needs so many more of its messages before
// it can go on, for as long as the last cannot have left yet.
// Polling meanwhile would take each cache line,
// or the socket, from the sender just before that needs it.
func (e *Engine) BackOff(sender *Peer, messages int) {
	if e.crowded || e.Gate.Contended() {
		return
	}
	frameTime := localFrameTime
	if sender.remote != nil {
		frameTime = sender.remote.frameTime
	}
	for until := e.waiting.clock() + time.Duration(messages-1)*frameTime; e.waiting.clock() < until; {
		shmem.Pause()
	}
}

// AwaitsShortMessage reports whether this is an unmatched receive whose message will need no answer.
func (r *Request) AwaitsShortMessage() bool {
	return r.state == posted && r.buffer.Size() <= remoteCopyLimit
}
