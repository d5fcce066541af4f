package hang

import (
	"errors"

	"mpigo/internal/codec"
	"mpigo/internal/symbol"
)

// Append encodes ranks after b. Encodings can be joined end to end.
func Append(b []byte, ranks ...Rank) []byte {
	c := coder{codec.Coder{Bytes: b}}
	for i := range ranks {
		c.rank(&ranks[i])
	}
	return c.Bytes
}

// Decode returns the ranks that Append encoded.
func Decode(b []byte) (ranks []Rank, err error) {
	c := coder{codec.Coder{Bytes: b, Reading: true}}
	for len(c.Bytes) > 0 {
		var r Rank
		c.rank(&r)
		if c.Failed || r.Rank < 0 || r.Rank >= r.Size {
			return nil, errors.New("the state of a rank is garbled; do all use one version of mpigo?")
		}
		ranks = append(ranks, r)
	}
	return ranks, nil
}

// A coder writes or reads ranks.
type coder struct{ codec.Coder }

// format changes with the order of fields, since a command may meet the ranks of another version.
const format = 2

func (c *coder) rank(r *Rank) {
	version := format
	c.Ints(&version, &r.Rank, &r.Size, (*int)(&r.Phase))
	c.Bool(&r.Stopped)
	c.Failed = c.Failed || version != format
	c.text(&r.Job)
	c.place(&r.Latest)
	codec.List(&c.Coder, &r.Unreceived, c.message)
	codec.List(&c.Coder, &r.Calls, func(call *Call) {
		c.text(&call.Procedure)
		c.place(&call.Place)
		c.Ints(&call.Since, &call.Seconds, &call.More)
		codec.List(&c.Coder, &call.Wants, func(w *Want) {
			c.text(&w.Verb)
			c.message(&w.Message)
		})
	})
}

func (c *coder) place(p *Place) {
	c.Uint64(&p.Address)
	c.text(&p.Site.Path)
	c.Uint64(&p.Site.Offset)
	c.text(&p.Source.File)
	c.Ints(&p.Source.Line)
}

func (c *coder) message(m *Message) {
	c.Ints(&m.Peer, &m.PeerInComm, &m.Tag, &m.Bytes)
	c.text(&m.Comm)
	c.Uint64(&m.Context)
	c.text(&m.Collective)
}

// text keeps what another process wrote from steering the terminal.
func (c *coder) text(s *string) {
	c.Text(s)
	if c.Reading {
		*s = symbol.Printable(*s)
	}
}
