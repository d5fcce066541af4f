package engine

import (
	"iter"
)

func (k key) wild() bool { return k.source|k.tag < 0 }

// A pattern says which parts of a key are wildcards.
type pattern uint8

const (
	anySource pattern = 1 << iota
	anyTag
	patterns
)

func (k key) pattern() pattern { return pattern(uint32(k.source)>>31 | uint32(k.tag)>>31<<1) }

// as returns the key of this pattern that accepts a message's.
func (k key) as(p pattern) key {
	if p&anySource != 0 {
		k.source = AnySource
	}
	if p&anyTag != 0 {
		k.tag = AnyTag
	}
	return k
}

func (k key) accepts(message key) bool {
	return k.context == message.context &&
		(k.source == AnySource || k.source == message.source) && (k.tag == AnyTag || k.tag == message.tag)
}

// postedReceives is the posted queue. It keeps the newest receives in order of posting, which is how most are matched. Once a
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
	p.file()
	if r.entry.key.wild() {
		p.wildcards--
	}
	p.table.remove(&r.entry)
}

func (p *postedReceives) take(k key) *Request {
	if p.next(k) != nil {
		return p.newest.pop()
	}
	p.file()
	if p.wildcards == 0 {
		return p.table.take(k)
	}
	return p.takeAmongWildcards(k)
}

// next returns the oldest receive if none is filed and it accepts the message, as is usual; otherwise nil. It removes nothing.
func (p *postedReceives) next(k key) *Request {
	if p.table.keys == 0 && !p.newest.empty() && (*p.newest.first()).Envelope.key().accepts(k) {
		return *p.newest.first()
	}
	return nil
}

func (p *postedReceives) all(yield func(*Request) bool) {
	p.file()
	p.table.all(yield)
}

// firstFiled returns the earliest posted of the filed receives that accept a message, or nil.
func (p *postedReceives) firstFiled(k key) *Request {
	var first *Request
	for pattern := range patterns {
		if e := p.table.oldest(k.as(pattern)); e != nil && (first == nil || e.owner.order < first.order) {
			first = e.owner
		}
	}
	return first
}

func (p *postedReceives) takeAmongWildcards(k key) *Request {
	first := p.firstFiled(k)
	if first != nil {
		p.remove(first)
	}
	return first
}

// Posted yields the receives that have no message.
func (e *Engine) Posted() iter.Seq[*Request] { return e.posted.all }
