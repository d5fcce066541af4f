package rma

import (
	"errors"
	"fmt"
	"math/bits"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/reduce"
	"mpigo/internal/tool"
)

// A service is what the windows of one process share.
type service struct {
	engine   *engine.Engine
	windows  map[uint64]*Win
	buffers  scratchBuffers
	mappings mappings
}

func serviceOf(p *mpi.Process) *service {
	return mpi.Service(p, func(p *mpi.Process) *service {
		s := &service{engine: p.Engine(), windows: map[uint64]*Win{}, mappings: mappings{byChunk: map[place]*mapping{}}}
		p.Engine().Handle(engine.WindowChannel, func(from *engine.Peer, message []byte) {
			if err := s.receive(from, message); err != nil {
				tool.Complain("rank %d: a window's message from rank %d: %v", p.Place().Rank, from.ID, err)
				p.Abort(1)
			}
		})
		p.Engine().OnLoss(s.onLoss)
		return s
	})
}

var (
	errMalformed  = errors.New("it is malformed")
	errUnexpected = errors.New("it answers nothing that was asked")
)

// An inbox is what a target remembers of one origin.
type inbox struct {
	description []byte         // as much as has arrived
	described   *datatype.Type // the last that was complete
	checked     footprint      // of the operation whose chunks are arriving
	refused     bool
	held        LockType
	completed   bool // it has called Complete since the last Post
}

func (w *Win) inbox(t *target) *inbox {
	if t.in == nil {
		t.in = new(inbox)
	}
	return t.in
}

// receive deals with one message. Whatever that holds, no memory outside the window is touched.
func (s *service) receive(from *engine.Peer, message []byte) error {
	h, body, ok := cut[header](message)
	if !ok {
		return errMalformed
	}
	w := s.windows[h.window]
	switch {
	case w == nil && (h.kind == accessMessage || h.kind == flushMessage || h.kind == unlockMessage || h.kind == lockMessage):
		s.sayGone(from, h.window)
		return nil
	case w == nil:
		return nil // such as a post that nobody matched before the window was freed
	case h.kind == goneMessage:
		w.onGone(from)
		return nil
	}
	t, err := w.target(int(h.rank))
	if err != nil || t.peer != from {
		return errMalformed
	}
	switch h.kind {
	case accessMessage:
		if a, data, ok := cut[access](message); ok {
			return w.onAccess(t, &a, data)
		}
	case answerMessage:
		if a, data, ok := cut[answer](message); ok {
			return t.out.onAnswer(a, data)
		}
	case refusalMessage:
		if r, _, ok := cut[refusal](message); ok {
			w.outbox(t).onRefusal(r.offset)
			return nil
		}
	case describeMessage:
		return w.inbox(t).onDescribe(body, h.flags&lastFlag != 0)
	default:
		return w.onSignal(t, h)
	}
	return errMalformed
}

func (w *Win) onSignal(t *target, h header) error {
	in := w.inbox(t)
	switch h.kind {
	case unlockMessage:
		if in.held == 0 {
			return errUnexpected
		}
		w.release(w.self, in.held)
		in.held = 0
		fallthrough
	case flushMessage:
		w.answer(t, nil)
	case lockMessage:
		w.onLock(t, h.flags)
	case verdictMessage:
		t.verdict = verdictOf(h.flags)
	case postMessage:
		t.posts++
	case completeMessage:
		in.completed = true
		w.exposure.pending--
	default:
		return errMalformed
	}
	return nil
}

func (in *inbox) onDescribe(part []byte, last bool) (err error) {
	in.description = append(in.description, part...)
	if !last {
		return nil
	}
	in.described, err = datatype.Unmarshal(in.description)
	in.description = nil
	if err != nil {
		return fmt.Errorf("its datatype: %w", err)
	}
	return nil
}

func (w *Win) onAccess(t *target, a *access, data []byte) error {
	in, buffers := w.inbox(t), &w.service.buffers
	f := footprint{a.offset, a.count, in.described}
	if a.flags&describedFlag == 0 {
		f.typ = datatype.Numbered(int(a.basic))
	}
	if !a.fits(f, len(data)) {
		return errMalformed
	}
	// The whole operation is judged at its first chunk, so that a refused one touches nothing.
	if a.at == 0 || f != in.checked {
		in.checked, in.refused = f, !w.mayReach(w.self, f)
	}
	if in.refused {
		w.refuse(t, a)
		return nil
	}
	memory, fetch := f.at(w.self.view), a.flags&fetchFlag != 0
	switch {
	case a.op != 0:
		u := update{op: reduce.ByCode(a.op), basic: f.typ.Element(), swap: a.flags&swapFlag != 0, data: data}
		if !u.valid(a) {
			return errMalformed
		}
		if fetch {
			u.old = buffers.old.get(a.length)
		}
		buffers.applyAtomically(w.self, f, &u, a.at, a.length)
		if fetch {
			w.answer(t, u.old)
		}
	case fetch:
		w.answer(t, buffers.old.read(memory, a.at, a.length))
	default:
		memory.Unpack(data, a.at)
	}
	return nil
}

// fits reports whether the chunk and its data lie in the target buffer.
func (a *access) fits(f footprint, supplied int) bool {
	if f.typ == nil || f.count <= 0 || a.at < 0 || a.length <= 0 || a.length > chunkSize {
		return false
	}
	high, size := bits.Mul64(uint64(f.count), uint64(f.typ.Size()))
	if high != 0 || int(size) < 0 || a.at > int(size)-a.length {
		return false
	}
	if a.flags&swapFlag != 0 {
		return a.op != 0 && a.flags&fetchFlag != 0 && supplied == 2*a.length
	}
	return supplied <= a.length
}

func (u *update) valid(a *access) bool {
	return u.op != nil && u.basic != nil && u.op.Check(u.basic) == nil &&
		len(u.data)%u.basic.Size() == 0 && (!u.swap || u.op == reduce.Replace)
}

// answer splits the data if the link back takes less than the link here.
func (w *Win) answer(t *target, data []byte) {
	for more := true; more; more = len(data) > 0 {
		a := answer{w.header(answerMessage, 0), min(len(data), w.bodyLimit(t))}
		w.post(t, bytesOf(&a), data[:a.length])
		data = data[a.length:]
	}
}

func (w *Win) refuse(t *target, a *access) {
	if a.flags&fetchFlag != 0 {
		empty := answer{w.header(answerMessage, refusedFlag), a.length}
		w.post(t, bytesOf(&empty), nil)
	} else if a.at == 0 {
		r := refusal{w.header(refusalMessage, 0), a.offset}
		w.post(t, bytesOf(&r), nil)
	}
}

// A lockProxy waits for this rank's lock in the name of an origin that cannot reach it.
type lockProxy struct {
	claim
	win    *Win
	origin *target
	kind   LockType
}

func (w *Win) onLock(t *target, f flags) {
	lock, p := &w.self.control.lock, lockProxy{win: w, origin: t, kind: LockShared}
	if f&exclusiveFlag != 0 {
		p.kind = LockExclusive
	}
	if f&tryFlag == 0 {
		p.claim = lock.claim(p.kind)
	} else {
		p.kind = LockShared
		p.held = lock.tryShared()
		if !p.held {
			w.signal(t, verdictMessage, refusedFlag)
			return
		}
	}
	if _, finished := p.Step(); !finished {
		waiting := p
		w.engine.AddTask(&waiting)
	}
}

// Step makes the lockProxy an engine.Task.
func (p *lockProxy) Step() (moved, finished bool) {
	switch w := p.win; {
	case w.targets == nil:
		w.service.sayGone(p.origin.peer, w.comm.Context())
	case !p.granted():
		return false, false
	case w.tainted || p.origin.peer.Lost() != nil:
		w.release(w.self, p.kind)
		w.signal(p.origin, verdictMessage, taintedFlag)
	default:
		p.origin.in.held = p.kind
		w.signal(p.origin, verdictMessage, 0)
	}
	return true, true
}
