package rma

import (
	"cmp"
	"math"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
)

// What a rank's traffic to one target may tie up, however much it transfers.
const (
	fetchLimit = 1 << 20 // bytes asked for and not yet answered, which the target may have to buffer
	queueLimit = 4096    // operations that wait for room in the link, or for their answers
)

// An outbox sends one target its operations as messages, in order and chunk by chunk.
// A nil one has never had anything to do.
type outbox struct {
	win    *Win
	target *target

	// Operations are numbered from 1. Those from retired+1 to issued are in the ring.
	ring    []pending
	issued  int
	sent    int // all up to this one have left
	retired int // and all up to this one are complete here
	asked   int // the last that gets an answer
	heard   int // the last whose answer has come, so that all up to it are complete there too

	fetching    int            // bytes asked for and not yet answered
	described   *datatype.Type // what the target has last been told of, or is being told of
	description []byte         // the rest of that
	driven      bool
	refusal     error // for the next call that completes operations
}

type pending struct {
	operation
	sent, received int
}

func (w *Win) outbox(t *target) *outbox {
	if t.out == nil {
		t.out = &outbox{win: w, target: t, ring: make([]pending, 2)}
		w.contacted = append(w.contacted, t.out)
	}
	return t.out
}

func (out *outbox) slot(number int) *pending { return &out.ring[number&(len(out.ring)-1)] }

func (out *outbox) submit(o *operation) {
	if out.issued-out.retired >= queueLimit {
		out.await(func() bool { return out.issued-out.retired < queueLimit })
	}
	if out.issued-out.retired == len(out.ring) {
		// Both halves are copies, so each operation is where the longer mask looks for it.
		out.ring = append(out.ring, out.ring...)
	}
	out.issued++
	*out.slot(out.issued) = (pending{operation: *o})
	if o.kind.answered() {
		out.asked = out.issued
	}
	if out.target.failure() != nil {
		out.abandon()
	}
	out.sendPending()
	if out.sent < out.issued && !out.driven {
		out.driven = true
		out.win.engine.AddTask(out)
	}
}

// abandon ends all operations with the error of their target's loss.
func (out *outbox) abandon() {
	if out == nil {
		return
	}
	if out.heard < out.issued {
		out.refusal = cmp.Or(out.refusal, out.target.failure()) // a put that has left may not have arrived
	}
	for number := out.retired + 1; number <= out.issued; number++ {
		out.fail(out.slot(number), out.target.failure())
	}
	out.sent, out.asked, out.heard = out.issued, out.issued, out.issued
	out.retire()
}

// Step makes the outbox an engine.Task while it holds operations back.
func (out *outbox) Step() (moved, finished bool) {
	moved = out.sendPending()
	out.driven = out.sent < out.issued
	return moved, !out.driven
}

func (out *outbox) sendPending() (moved bool) {
	for out.sent < out.issued && !out.target.peer.Congested() {
		p := out.slot(out.sent + 1)
		if p.kind.answered() && out.fetching >= fetchLimit {
			break
		}
		moved = true
		var last bool
		if err := engine.Try(func() { last = out.sendNext(p) }); err != nil {
			last = out.cutShort(p, err)
		}
		if last {
			out.sent++
			out.retire()
		}
	}
	return moved
}

// cutShort ends an operation whose origin buffer has faulted at what has been sent of it, and reports whether nothing more need be.
func (out *outbox) cutShort(p *pending, err error) bool {
	out.fail(p, err)
	p.size = p.sent
	if p.kind.answered() && p.received == p.sent {
		p.kind = flushing // only an answer retires it
		return false
	}
	return true
}

// fail gives an operation's error to its request, or else to the call that completes it.
func (out *outbox) fail(p *pending, err error) {
	if p.request != nil {
		p.request.err = cmp.Or(p.request.err, err)
	} else {
		out.refusal = cmp.Or(out.refusal, err)
	}
}

// sendNext sends one message for an operation, and reports whether it was the last.
func (out *outbox) sendNext(p *pending) bool {
	w, t := out.win, out.target
	switch p.kind {
	case flushing:
		w.signal(t, flushMessage, 0)
		return true
	case unlocking:
		w.signal(t, unlockMessage, 0)
		return true
	}
	f := flagIf(p.kind.answered(), fetchFlag) | flagIf(p.kind == swapping, swapFlag)
	a := access{w.header(accessMessage, f), p.offset, p.target.Count, p.sent, p.chunk(p.sent, w.bodyLimit(t))}
	if number := p.target.Type.Number(); number > 0 && number <= math.MaxUint8 {
		a.basic = uint8(number)
	} else {
		a.flags |= describedFlag
		if out.describe(p.target.Type) {
			return false
		}
	}
	if p.kind.atomic() {
		a.op = p.op.Code()
	}
	w.post(t, bytesOf(&a), w.service.buffers.dataFor(&p.operation, a.at, a.length))
	if p.kind.answered() {
		out.fetching += a.length
	}
	p.sent += a.length
	return p.sent == p.size
}

// describe sends the next part of a datatype, unless the target has it all; it reports whether it did.
func (out *outbox) describe(t *datatype.Type) bool {
	if out.described != t {
		out.described, out.description = t, t.Marshal(nil)
	}
	if len(out.description) == 0 {
		return false
	}
	n := min(len(out.description), out.win.bodyLimit(out.target))
	h := out.win.header(describeMessage, flagIf(n == len(out.description), lastFlag))
	out.win.post(out.target, bytesOf(&h), out.description[:n])
	out.description = out.description[n:]
	return true
}

// retire drops the oldest operations as far as they need nothing more. Afterwards the oldest
// is the one that the next answer is for.
func (out *outbox) retire() {
	for out.retired < out.sent {
		p := out.slot(out.retired + 1)
		if p.kind.answered() && out.heard <= out.retired {
			return
		}
		if p.request != nil {
			p.request.done = true
		}
		*p = pending{}
		out.retired++
	}
}

func (out *outbox) onAnswer(a answer, data []byte) error {
	if out == nil || out.retired == out.issued {
		return errUnexpected
	}
	p, refused := out.slot(out.retired+1), a.flags&refusedFlag != 0
	if !p.kind.answered() || uint(a.length) > uint(p.sent-p.received) || !refused && len(data) != a.length {
		return errUnexpected
	}
	if refused {
		out.fail(p, notAttached(out.target.rank, p.offset))
	} else if err := engine.Try(func() { p.deliver(data, p.received) }); err != nil {
		out.fail(p, err)
	}
	out.fetching -= a.length
	p.received += a.length
	if p.received == p.size {
		out.heard = out.retired + 1
		out.retire()
	}
	return nil
}

func (out *outbox) onRefusal(offset int) {
	if out.refusal == nil {
		out.refusal = notAttached(out.target.rank, offset)
	}
}

func (out *outbox) takeRefusal() (err error) {
	if out != nil {
		err, out.refusal = out.refusal, nil
	}
	return err
}

// idle reports whether all operations are known to be complete at the target.
func (out *outbox) idle() bool { return out == nil || out.heard == out.issued }

// ask makes sure that an answer will tell when the operations so far are complete at the target.
func (out *outbox) ask() {
	if out != nil && out.asked < out.issued {
		out.submit(&operation{kind: flushing})
	}
}

// complete waits until the operations so far are complete at the target.
func (out *outbox) complete() error {
	if !out.idle() {
		out.ask()
		goal := out.asked
		out.await(func() bool { return out.heard >= goal })
	}
	return out.takeRefusal()
}

// completeLocally waits until the operations so far no longer need their buffers.
func (out *outbox) completeLocally() {
	if out != nil && out.retired < out.issued {
		goal := out.issued
		out.await(func() bool { return out.retired >= goal })
	}
}

const completeVerb = "complete one-sided operations on"

func (out *outbox) await(reached func() bool) { out.win.await(completeVerb, out.target, reached) }

// A request is the mpi.Operation behind an operation that went as messages.
type request struct {
	peer *engine.Peer
	done bool
	err  error
}

func (r *request) Done() bool                  { return r.done }
func (r *request) Result() (mpi.Status, error) { return mpi.EmptyStatus, r.err }
func (r *request) Needs() []engine.Need        { return []engine.Need{{Verb: completeVerb, Peer: r.peer}} }
