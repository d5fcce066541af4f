package engine

import "slices"

// An outgoing is a send or a finished frame that waits its turn.
type outgoing struct {
	send  *Request
	frame []byte
}

// An acceptedRange is a range of a send's bytes that the receiver has asked for.
type acceptedRange struct {
	send        *Request
	receiver    uint64
	offset, end int
	length      int
}

// grownPiece makes little of a frame's fixed cost, and leaves room in a ring for several.
const grownPiece = 32 << 10

// stream writes data frames while there is room, and reports whether it got to the end. Within a host the
// first are short, so that the receiver can start; each later one may be as long as all that went before.
func (s *acceptedRange) stream(longestPiece int) bool {
	p, firstPiece := s.send.Peer, eagerPiece
	if p.remote != nil {
		firstPiece = longestPiece
	}
	for s.offset < s.end {
		n := min(max(firstPiece, min(s.offset&^4095, longestPiece)), (p.maxFrame-controlSize)&^63, s.end-s.offset)
		frame := p.link.Reserve(controlSize + n)
		if frame == nil {
			return false
		}
		packed := s.send.packOrClear(frame[controlSize:], s.offset)
		*front[control](frame) = control{word: uint64(dataFrame), receiver: s.receiver, offset: s.offset, unreadable: !packed}
		p.commit()
		s.offset += n
	}
	return true
}

// sendFrame sends head and body as one frame, in order, keeping a copy if it has to wait.
func (e *Engine) sendFrame(p *Peer, head, body []byte) {
	if p.link == nil {
		e.dial(p)
	}
	if p.ordered.empty() && p.write(head, body) {
		return
	}
	p.ordered.push(outgoing{frame: slices.Concat(head, body)})
	e.noteBacklog(p)
}

func (e *Engine) sendControl(p *Peer, k kind, c control) {
	c.word = uint64(k)
	e.sendFrame(p, bytesOf(&c), nil)
}

func (p *Peer) write(head, body []byte) bool {
	frame := p.link.Reserve(len(head) + len(body))
	if frame == nil {
		return false
	}
	n := copy(frame, head)
	copy(frame[n:], body)
	p.commit()
	return true
}

// push moves a peer's backlog into its link while there is room, and reports whether any moved.
// An item leaves its queue before it completes, because OnDone may send and so push again.
func (e *Engine) push(p *Peer) (moved bool) {
	for !p.ordered.empty() {
		next := *p.ordered.first()
		if next.send == nil && !p.write(next.frame, nil) || next.send != nil && !e.launchOrDrop(next.send) {
			e.noteBacklog(p)
			return moved
		}
		p.ordered.pop()
		if next.send != nil {
			e.finishLaunch(next.send)
		}
		moved = true
	}
	for !p.bulk.empty() {
		next := p.bulk.first()
		before := next.offset
		if !e.supplyRange(next) {
			e.noteBacklog(p)
			return moved || next.offset != before
		}
		sent := p.bulk.pop()
		e.accountBytes(sent.send, sent.length)
		moved = true
	}
	return moved
}

// launchOrDrop puts a send into its link, and reports whether it may leave the queue.
// One whose buffer faults before any of it has left is dropped, and ends with the error.
func (e *Engine) launchOrDrop(r *Request) (launched bool) {
	err := Try(func() { launched = e.launchAnywhere(r) })
	if err != nil {
		r.fail(err)
		r.state = dropped
	}
	return launched || err != nil
}

func (e *Engine) noteBacklog(p *Peer) {
	if !p.backlogged {
		p.backlogged = true
		e.backlogged = append(e.backlogged, p)
	}
}

func (e *Engine) pushBacklogs() (moved bool) {
	for i := 0; i < len(e.backlogged); {
		p := e.backlogged[i]
		moved = e.push(p) || moved
		if p.Congested() {
			i++
			continue
		}
		last := len(e.backlogged) - 1
		p.backlogged = false
		e.backlogged[i] = e.backlogged[last]
		e.backlogged = e.backlogged[:last]
	}
	return moved
}

// Congested reports whether something waits for room in the link to the peer.
func (p *Peer) Congested() bool { return !p.ordered.empty() || !p.bulk.empty() }

// Drain waits until every backlog has gone into its link and every matched transfer has ended,
// those whose requests were freed too. It does not wait for a peer that has exited.
func (e *Engine) Drain() {
	e.awaitTransfers(func(r *Request) bool { return r.state != offered }, func() (needs []Need) {
		for _, p := range e.backlogged {
			needs = append(needs, Need{Verb: "flush to", Peer: p})
		}
		if slices.ContainsFunc(e.tasks, isLocal) {
			needs = append(needs, Need{Verb: "finish its file accesses"})
		}
		return needs
	})
}
