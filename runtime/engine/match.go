package engine

import (
	"iter"
	"math/bits"
)

func (k key) wild() bool { return k.source|k.tag < 0 }

func (k key) accepts(message key) bool {
	return k.context == message.context &&
		(k.source == AnySource || k.source == message.source) && (k.tag == AnyTag || k.tag == message.tag)
}

// postedReceives keeps the newest receives in order of posting, which is how most are matched. Once a
// message passes the first of them by, they are filed in a table under the keys that they asked for,
// wildcards and all. A message can match four keys there, and the receive posted first wins.
type postedReceives struct {
	newest    queue[*Request]
	table     table[Request]
	wildcards int
	filed     uint64
}

func (p *postedReceives) add(r *Request) {
	r.state = posted
	p.newest.push(r)
}

func (p *postedReceives) empty() bool { return p.newest.empty() && p.table.keys == 0 }

func (p *postedReceives) file() {
	for !p.newest.empty() {
		r := p.newest.pop()
		k := r.Envelope.key()
		if k.wild() {
			p.wildcards++
		}
		p.filed++
		r.order = p.filed
		p.table.add(&r.entry, k, r)
	}
}

func (p *postedReceives) remove(r *Request) {
	if p.file(); r.entry.key.wild() {
		p.wildcards--
	}
	p.table.remove(&r.entry)
}

func (p *postedReceives) take(k key) *Request {
	if p.table.keys == 0 && !p.newest.empty() && (*p.newest.first()).Envelope.key().accepts(k) {
		return p.newest.pop()
	}
	if p.file(); p.wildcards == 0 {
		return p.table.take(k)
	}
	return p.takeAmongWildcards(k)
}

func (p *postedReceives) all(yield func(*Request) bool) {
	p.file()
	p.table.all(yield)
}

func (p *postedReceives) takeAmongWildcards(k key) *Request {
	var first *Request
	for _, asked := range [...]key{k, {k.context, AnySource, k.tag}, {k.context, k.source, AnyTag}, {k.context, AnySource, AnyTag}} {
		if e := p.table.oldest(asked); e != nil && (first == nil || e.owner.order < first.order) {
			first = e.owner
		}
	}
	if first != nil {
		p.remove(first)
	}
	return first
}

// A Message has arrived, at least its envelope, and has no receive yet.
type Message struct {
	Envelope Envelope
	Size     int
	Peer     *Peer

	data            []byte // what has arrived of it
	unreadable      bool   // some of it is zeros, since the sender's buffer has faulted
	sender, address uint64 // from its offer; sender is 0 for an eager message
	number          uint64 // as in a Transfer
	entry           entry[Message]
	older, newer    *Message
}

// unexpectedMessages finds a message by its key, or for a wildcard in order of arrival.
type unexpectedMessages struct {
	table          table[Message]
	oldest, newest *Message
	spare          [32][]*Message // by sizeClass
	spareBytes     int
	ever           uint64
}

const (
	messageCost   = 192 // memory beside the data
	maxSpareBytes = 4 << 20
)

func sizeClass(size int) int { return bits.Len(uint(max(size, 32) - 1)) }

// add files a new message with room for this many bytes of its data.
func (u *unexpectedMessages) add(p *Peer, h *header, size, room int) *Message {
	var m *Message
	class := sizeClass(room)
	if last := len(u.spare[class]) - 1; last >= 0 {
		m, u.spare[class] = u.spare[class][last], u.spare[class][:last]
		u.spareBytes -= cap(m.data) + messageCost
	} else {
		m = &Message{data: make([]byte, 0, 1<<class)}
	}
	m.Envelope, m.Size, m.Peer, m.data, m.sender = h.envelope(), size, p, m.data[:0], 0
	m.number, m.unreadable = p.traffic.Arrived.Messages, false
	u.ever++
	u.table.add(&m.entry, h.key, m)
	m.older, m.newer = u.newest, nil
	if u.newest != nil {
		u.newest.newer = m
	} else {
		u.oldest = m
	}
	u.newest = m
	return m
}

func (u *unexpectedMessages) find(k key) *Message {
	if !k.wild() {
		if e := u.table.oldest(k); e != nil {
			return e.owner
		}
		return nil
	}
	m := u.oldest
	for m != nil && !k.accepts(m.entry.key) {
		m = m.newer
	}
	return m
}

func (u *unexpectedMessages) remove(m *Message) {
	u.table.remove(&m.entry)
	if m.older != nil {
		m.older.newer = m.newer
	} else {
		u.oldest = m.newer
	}
	if m.newer != nil {
		m.newer.older = m.older
	} else {
		u.newest = m.older
	}
}

func (u *unexpectedMessages) recycle(m *Message) {
	if cost := cap(m.data) + messageCost; u.spareBytes+cost <= maxSpareBytes {
		class := sizeClass(cap(m.data))
		m.older, m.newer, m.entry = nil, nil, entry[Message]{} // or the pool would keep others alive
		u.spare[class] = append(u.spare[class], m)
		u.spareBytes += cost
	}
}

// Probe returns the message that a receive with this envelope would match now, or nil.
// It is valid until the engine is next called, unless it is claimed.
func (e *Engine) Probe(v Envelope) *Message { return e.unexpected.find(v.key()) }

// Claim takes a probed message out of matching. Only ReceiveClaimed can then receive it.
func (e *Engine) Claim(m *Message) { e.unexpected.remove(m) }

// Unexpected yields the messages that have no receive, oldest first.
func (e *Engine) Unexpected() iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		for m := e.unexpected.oldest; m != nil && yield(m); m = m.newer {
		}
	}
}

// Posted yields the receives that have no message.
func (e *Engine) Posted() iter.Seq[*Request] { return e.posted.all }
