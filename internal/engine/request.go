package engine

import (
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
)

// Wildcards for a receive or a probe.
const (
	AnySource = -1
	AnyTag    = -2
)

// An Envelope is what a message is matched by.
type Envelope struct {
	Context uint64
	Source  int32 // the sender's rank in the communicator
	Tag     int32
	// Stamp is 56 bits that travel with the message and play no part in matching.
	// Collectives use them to see that all ranks made the same call.
	Stamp uint64
}

type key struct {
	context     uint64
	source, tag int32
}

func (v Envelope) key() key { return key{v.Context, v.Source, v.Tag} }

func (v Envelope) header(k kind) header { return header{v.Stamp<<8 | uint64(k), v.key()} }

func (h *header) envelope() Envelope {
	return Envelope{h.key.context, h.key.source, h.key.tag, h.word >> 8}
}

// A Request is one send or receive. Its owner supplies the memory, may reuse it once it is
// done, and must not copy it before. Starting it sets all fields but OnDone.
type Request struct {
	// Envelope is the one that was asked for; once a receive has matched, the message's.
	Envelope Envelope
	// Size is the message's length in bytes, which for a truncated receive is more than arrived.
	Size      int
	Peer      *Peer // nil for a receive that has not matched
	Cancelled bool
	// NoZeroCopy, set before a send starts, has it end when its data has left, and not when the peer says that it has read it.
	NoZeroCopy bool
	// OnDone, if set, is called on completion, possibly before the starting call returns.
	// It may start requests and post active messages, but not wait or make progress.
	OnDone func()

	failure     error
	state       state
	receives    bool
	awaited     bool
	open        bool // a send that counts among its peer's openSends
	withheld    bool
	holding     bool // see Hold
	lacksCredit bool // a send that would otherwise not have waited for its receive
	pages       pageCheck
	sender      int32 // the peer that a receive is for, or AnyPeer
	buffer      datatype.Buffer
	entry       entry[Request]
	order       uint64 // of posting, among all receives
	id          uint64
	number      uint64 // as in a Transfer
	missing     int    // bytes not yet accounted for
}

type state uint8

const (
	done      state = iota
	posted          // a receive without a message
	receiving       // a receive whose data is on its way
	queued          // a send that waits for room in the link
	queuedSync
	dropped // a send that has failed before it left, or a request whose peer is lost
	opening // an eager send that is partly in the link
	offered // a send that waits for its receive
	sending // a send whose data is on its way
	held    // a send that waits only for Release
)

// Done reports whether the request has completed. A request never started has.
func (r *Request) Done() bool { return r.state == done }

// ReceivedAll reports whether a receive has completed, with no error.
func (r *Request) ReceivedAll() bool {
	return r.state == done && r.Size <= r.buffer.Size() && r.failure == nil
}

// Received returns how many bytes a completed receive stored.
func (r *Request) Received() int { return min(r.Size, r.buffer.Size()) }

// Err returns the error of a receive that is done: a bad buffer at either end, or a message that did not fit.
func (r *Request) Err() error {
	if r.failure != nil || r.Size <= r.buffer.Size() {
		return r.failure
	}
	return r.truncated()
}

// Failure returns why a send or a receive that is done has failed, or nil. A truncated message is no failure.
func (r *Request) Failure() error { return r.failure }

// Reset forgets how a request that is done has ended.
func (r *Request) Reset() {
	r.Cancelled = false
	if r.failure != nil {
		r.failure = nil
	}
}

func (r *Request) truncated() error {
	return mpierr.Truncate.New("message of %d bytes from rank %d (tag %d) does not fit the %d-byte buffer",
		r.Size, r.Envelope.Source, r.Envelope.Tag, r.buffer.Size())
}

func (e *Engine) complete(r *Request) {
	if e.Observer != nil {
		if r.holdBack() {
			return
		}
		e.observeCompletion(r)
	}
	r.state = done
	if r.open {
		e.closeSend(r)
	}
	if r.id != 0 {
		delete(e.transfers, r.id)
		r.id = 0
	}
	if r.awaited {
		r.awaited, e.awaitedDone = false, true
	}
	if r.OnDone != nil {
		r.OnDone()
	}
}

// accountBytes notes that n bytes of a transfer are dealt with, and completes it with the last.
func (e *Engine) accountBytes(r *Request, n int) {
	r.missing -= n
	if r.missing == 0 {
		e.complete(r)
	}
}

// register gives r the id by which the peer will refer to it.
func (e *Engine) register(r *Request) uint64 {
	if r.id == 0 {
		e.lastID++
		r.id = e.lastID
		e.transfers[r.id] = r
	}
	return r.id
}

// NewRequest returns a request from a pool, for callers that have no place of their own for one.
func (e *Engine) NewRequest() *Request {
	last := len(e.spareRequests) - 1
	if last < 0 {
		return new(Request)
	}
	r := e.spareRequests[last]
	e.spareRequests = e.spareRequests[:last]
	return r
}

// Recycle returns a completed request to the pool.
func (e *Engine) Recycle(r *Request) {
	r.OnDone = nil
	e.spareRequests = append(e.spareRequests, r)
}

// Cancel tries to withdraw a request. It still has to complete; Cancelled then says whether it was.
func (e *Engine) Cancel(r *Request) {
	e.Release(r)
	toSelf := r.state == offered && r.Peer.ID == e.config.Rank
	e.withdraw(r)
	for toSelf && len(e.self.frames) > 0 { // the answer is this rank's own
		e.self.poll((*sink)(e), e.config.Rank)
	}
}

func (e *Engine) withdraw(r *Request) {
	switch r.state {
	case posted:
		e.posted.remove(r)
		e.cancelled(r)
	case queued, queuedSync:
		if r.withheld {
			r.withheld = false
			r.Peer.withheld.remove(&r.entry)
		} else {
			r.Peer.ordered.remove(func(o *outgoing) bool { return o.send == r })
		}
		e.cancelled(r)
	case offered:
		withdrawal := offer{header: r.Envelope.header(withdrawFrame), sender: r.id}
		e.sendFrame(r.Peer, bytesOf(&withdrawal), nil)
		e.watchWithdrawal(r)
	}
}

func (e *Engine) cancelled(r *Request) {
	if err := e.Refused(r.Envelope); err != nil {
		e.endWith(r, err)
	} else {
		r.Cancelled, r.Size = true, 0
		e.complete(r)
	}
	e.WakeWaiters()
}
