package engine

import (
	"time"

	"mpigo/runtime/datatype"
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
	EverUnexpected     uint64
	Idle               time.Duration // spent in waits that had stopped spinning
}

// Counts changes nothing, so any thread may call it.
func (e *Engine) Counts() Counts {
	posted, newest, unexpected := &e.posted.table, &e.posted.newest, &e.unexpected.table
	return Counts{len(e.peers), posted.keys + posted.repeats + len(newest.items) - newest.head, unexpected.keys + unexpected.repeats, e.unexpected.ever, e.idled}
}

// A Transfer is a message that has entered its link, or whose receive is done.
type Transfer struct {
	Received   bool
	Rendezvous bool // known only to the sender
	Peer       int
	Envelope   Envelope
	Size       int
	// Number counts the messages from the sender to the receiver, and is the same at both ends.
	Number uint64
	Data   datatype.Buffer // of a send, during the event
}

func (e *Engine) countLaunch(r *Request) {
	tally := &r.Peer.traffic.Eager
	if r.state == offered {
		tally = &r.Peer.traffic.Rendezvous
	}
	if tally.add(r.Size); e.Observer != nil {
		e.observeSend(r.Peer, r.Envelope, r.buffer, r.state == offered)
	}
}

func (e *Engine) observeSend(p *Peer, v Envelope, b datatype.Buffer, rendezvous bool) {
	e.Observer(Transfer{Rendezvous: rendezvous, Peer: p.ID, Envelope: v, Size: b.Size(),
		Number: p.traffic.Eager.Messages + p.traffic.Rendezvous.Messages, Data: b})
}

func (e *Engine) observeCompletion(r *Request) {
	if r.state > receiving || r.Cancelled {
		return
	}
	if r.state == posted { // its message is the one being delivered
		r.number = r.Peer.traffic.Arrived.Messages
	}
	e.Observer(Transfer{Received: true, Peer: r.Peer.ID, Envelope: r.Envelope, Size: r.Size, Number: r.number})
}
