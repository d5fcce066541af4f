package engine

import (
	"iter"
	"math/bits"
)

// A Message has arrived, at least its envelope, and has no receive yet.
type Message struct {
	Envelope Envelope
	Size     int
	Peer     *Peer

	data            []byte                     // what has arrived of it
	unreadable      bool                       // some of it is zeros, since the sender's buffer has faulted
	sender, address uint64                     // from its offer; sender is 0 for an eager message
	number          uint64                     // as in a Transfer
	entries         *[patterns]*entry[Message] // made when it is first filed
	older, newer    *Message
}

// unexpectedMessages is the unexpected queue. It keeps messages in order of arrival, which is how most are matched.
// Once a receive passes the first few by, all are filed in a table under the keys of its pattern,
// and so are new ones until none is left.
type unexpectedMessages struct {
	table          table[Message]
	filed          uint8 // a bit for each pattern
	length         int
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
	u.length++
	for filed := u.filed; filed != 0; filed &= filed - 1 {
		u.file(m, pattern(bits.TrailingZeros8(filed)))
	}
	m.older, m.newer = u.newest, nil
	if u.newest != nil {
		u.newest.newer = m
	} else {
		u.oldest = m
	}
	u.newest = m
	return m
}

func (u *unexpectedMessages) file(m *Message, p pattern) {
	if m.entries == nil {
		m.entries = new([patterns]*entry[Message])
	}
	if m.entries[p] == nil {
		m.entries[p] = new(entry[Message])
	}
	u.table.add(m.entries[p], m.Envelope.key().as(p), m)
}

// searchedMessages is how many a receive looks at before it has them filed.
const searchedMessages = 8

func (u *unexpectedMessages) find(k key) *Message {
	if u.filed>>k.pattern()&1 == 0 {
		m := u.oldest
		for range searchedMessages {
			if m == nil || k.accepts(m.Envelope.key()) {
				return m
			}
			m = m.newer
		}
	}
	if e := u.lookUp(k); e != nil {
		return e.owner
	}
	return nil
}

// lookUp returns the entry of the oldest message that a key accepts, or nil.
func (u *unexpectedMessages) lookUp(k key) *entry[Message] {
	if p := k.pattern(); u.filed>>p&1 == 0 && u.length > 0 {
		u.filed |= 1 << p
		for m := u.oldest; m != nil; m = m.newer {
			u.file(m, p)
		}
	}
	return u.table.oldest(k)
}

// findOffer looks from both ends, since programs withdraw their sends in order or in reverse.
func (u *unexpectedMessages) findOffer(k key, p *Peer, sender uint64) *Message {
	first := u.lookUp(k)
	if first == nil {
		return nil
	}
	for older, newer := first, first.older; ; older, newer = older.newer, newer.older {
		for _, m := range [...]*Message{older.owner, newer.owner} {
			if m.Peer == p && m.sender == sender {
				return m
			}
		}
		if older == newer || older.newer == newer {
			return nil
		}
	}
}

func (u *unexpectedMessages) remove(m *Message) {
	for filed := u.filed; filed != 0; filed &= filed - 1 {
		u.table.remove(m.entries[bits.TrailingZeros8(filed)])
	}
	u.length--
	if u.length == 0 {
		u.filed = 0
	}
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
		m.older, m.newer = nil, nil // or the pool would keep others alive
		u.spare[class] = append(u.spare[class], m)
		u.spareBytes += cost
	}
}

// Probe returns the message that a receive with this envelope would match now, or nil.
// It is valid until the engine is next called, unless it is claimed.
func (e *Engine) Probe(v Envelope) *Message {
	m := e.unexpected.find(v.key())
	if m == nil && len(e.withholders.byContext) > 0 {
		e.askWithholders(v.key())
	}
	return m
}

// AwaitMessage drives all progress until Probe finds a message. It returns nil once none can come, as hopeless says.
func (e *Engine) AwaitMessage(v Envelope, hopeless func() bool) (m *Message) {
	seen := e.unexpected.ever
	e.Await(func() bool {
		if e.unexpected.ever != seen || len(e.withholders.byContext) > 0 {
			m, seen = e.Probe(v), e.unexpected.ever
		}
		return m != nil || e.hasFailures && hopeless()
	}, func() []Need { return ProbeNeeds(v) })
	return m
}

// ProbeNeeds returns what a probe waits for.
func ProbeNeeds(v Envelope) []Need { return []Need{{Verb: "probe for", Envelope: &v}} }

// Claim takes a probed message out of matching. Only ReceiveClaimed can then receive it.
func (e *Engine) Claim(m *Message) { e.unexpected.remove(m) }

// Unexpected yields the messages that have no receive, oldest first.
func (e *Engine) Unexpected() iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		for m := e.unexpected.oldest; m != nil && yield(m); m = m.newer {
		}
	}
}
