package hang

import (
	"encoding/binary"
	"errors"

	"mpigo/internal/symbol"
)

// Append encodes ranks after b. Encodings can be joined end to end.
func Append(b []byte, ranks ...Rank) []byte {
	c := coder{bytes: b}
	for i := range ranks {
		c.rank(&ranks[i])
	}
	return c.bytes
}

// Decode returns the ranks that Append encoded.
func Decode(b []byte) (ranks []Rank, err error) {
	for c := (coder{bytes: b, reading: true}); len(c.bytes) > 0; {
		var r Rank
		c.rank(&r)
		if c.failed || r.Rank < 0 || r.Rank >= r.Size {
			return nil, errors.New("the state of a rank is garbled; do all use one version of mpigo?")
		}
		ranks = append(ranks, r)
	}
	return ranks, nil
}

// A coder writes or reads, so that the order of fields is stated once.
type coder struct {
	bytes           []byte
	reading, failed bool
}

// format changes with the order of fields, since a command may meet the ranks of another version.
const format = 2

func (c *coder) rank(r *Rank) {
	version, stopped := format, 0
	if r.Stopped {
		stopped = 1
	}
	c.numbers(&version, &r.Rank, &r.Size, (*int)(&r.Phase), &stopped)
	c.failed, r.Stopped = c.failed || version != format, stopped != 0
	c.text(&r.Job)
	c.place(&r.Latest)
	list(c, &r.Unreceived, c.message)
	list(c, &r.Calls, func(call *Call) {
		c.text(&call.Procedure)
		c.place(&call.Place)
		c.numbers(&call.Since, &call.Seconds, &call.More)
		list(c, &call.Wants, func(w *Want) {
			c.text(&w.Verb)
			c.message(&w.Message)
		})
	})
}

func (c *coder) place(p *Place) {
	c.word(&p.Address)
	c.text(&p.Site.Path)
	c.word(&p.Site.Offset)
	c.text(&p.Source.File)
	c.numbers(&p.Source.Line)
}

func (c *coder) message(m *Message) {
	c.numbers(&m.Peer, &m.PeerInComm, &m.Tag, &m.Bytes)
	c.text(&m.Comm)
	c.word(&m.Context)
	c.text(&m.Collective)
}

func (c *coder) numbers(numbers ...*int) {
	for _, n := range numbers {
		if !c.reading {
			c.bytes = binary.AppendVarint(c.bytes, int64(*n))
		} else if value, size := binary.Varint(c.bytes); size > 0 {
			*n, c.bytes = int(value), c.bytes[size:]
		} else {
			c.failed = true
		}
	}
}

func (c *coder) word(w *uint64) {
	n := int(*w)
	c.numbers(&n)
	*w = uint64(n)
}

// length codes a count of things that take a byte or more each.
func (c *coder) length(n int) int {
	c.numbers(&n)
	if c.reading && (c.failed || n < 0 || n > len(c.bytes)) {
		c.failed = true
		return 0
	}
	return n
}

func (c *coder) text(s *string) {
	if n := c.length(len(*s)); c.reading {
		*s, c.bytes = symbol.Printable(string(c.bytes[:n])), c.bytes[n:]
	} else {
		c.bytes = append(c.bytes, *s...)
	}
}

func list[T any](c *coder, items *[]T, code func(*T)) {
	for i, n := 0, c.length(len(*items)); i < n && !c.failed; i++ {
		if c.reading {
			*items = append(*items, *new(T))
		}
		code(&(*items)[i])
	}
}
