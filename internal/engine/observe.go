package engine

import (
	"time"

	"mpigo/internal/datatype"
)

// A Tally counts messages.
type Tally struct{ Messages, Bytes uint64 }

func (t *Tally) add(size int) {
	t.Messages++
	t.Bytes += uint64(size)
}

// Traffic is what has been sent to a peer, by protocol, and what has arrived from it.
type Traffic struct{ Eager, Rendezvous, Arrived Tally }

// Traffic returns the counts for the peer with this number. It changes nothing, so any thread may call it.
func (e *Engine) Traffic(id int) Traffic {
	if p := e.peers[id]; p != nil {
		return p.traffic
	}
	return Traffic{}
}

// Counts are the engine's other counters and levels.
type Counts struct {
	Peers              int // the numbers in use are below this
	Posted, Unexpected int // the lengths of the queues
	UnderWay           int // rendezvous, backlogs and tasks
	EverUnexpected     uint64
	Idle               time.Duration // spent in waits that had stopped spinning
}

// Counts changes nothing, so any thread may call it.
func (e *Engine) Counts() Counts {
	posted, newest := &e.posted.table, &e.posted.newest
	return Counts{len(e.peers), posted.keys + posted.repeats + len(newest.items) - newest.head, e.unexpected.length,
		len(e.transfers) + len(e.backlogged) + len(e.tasks), e.unexpected.ever, e.idled}
}

func (r *Request) countLaunch() {
	tally := &r.Peer.traffic.Eager
	if r.state == offered {
		tally = &r.Peer.traffic.Rendezvous
	}
	tally.add(r.Size)
}

// A Phase is how far a send or a receive has come. Each request that has Started has Ended once; the phases between are
// left out if it is cancelled or fails before.
type Phase uint8

const (
	Moved   Phase = iota // a send has entered its link; a receive has its data
	Started              // comes first
	Matched              // a receive has found its message
	Ended
)

// A Transfer is one phase of a send or a receive.
type Transfer struct {
	Phase      Phase
	Request    *Request // which has its outcome once it has Ended
	Received   bool
	Rendezvous bool // known only to the sender
	Peer       int  // AnyPeer for a receive that has not matched
	Envelope   Envelope
	Size       int
	// Number counts the messages from the sender to the receiver, and is the same at both ends. It is set for Moved.
	Number uint64
	Data   datatype.Buffer // during the event
}

func (e *Engine) observe(r *Request, phase Phase) {
	t := Transfer{Phase: phase, Request: r, Received: r.receives, Rendezvous: r.state == offered, Peer: AnyPeer,
		Envelope: r.Envelope, Size: r.Size, Number: r.number, Data: r.buffer}
	if p := r.Peer; p != nil {
		t.Peer = p.ID
		if !r.receives {
			t.Number = p.traffic.Eager.Messages + p.traffic.Rendezvous.Messages
		}
	}
	e.Observer(t)
}

func (e *Engine) observeCompletion(r *Request) {
	if r.state == posted && !r.Cancelled { // its message is the one being delivered
		r.number = r.Peer.traffic.Arrived.Messages
		e.observe(r, Matched)
	}
	if r.state <= receiving && !r.Cancelled {
		e.observe(r, Moved)
	}
	e.observe(r, Ended)
}
