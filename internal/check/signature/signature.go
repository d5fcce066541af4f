// Package signature compares the sequences of basic types at the two ends of a transfer.
package signature

import (
	"fmt"
	"math"

	"mpigo/internal/check/wire"
	"mpigo/internal/datatype"
)

// A run is bytes of one basic type.
type run struct {
	basic *datatype.Type
	bytes int
}

// mostRuns bounds a signature. Of an item with more, only the beginning is compared.
const mostRuns = 256

// A Signature is that of any number of items of one datatype.
type Signature struct {
	runs []run // of one item
	cut  bool  // the item goes on
}

// Of returns the signature of a datatype.
func Of(t *datatype.Type) (s Signature) {
	for basic, bytes := range t.Basics() {
		last := len(s.runs) - 1
		switch {
		case last >= 0 && s.runs[last].basic.Number() == basic.Number():
			s.runs[last].bytes += bytes
		case len(s.runs) == mostRuns:
			s.cut = true
			return s
		default:
			s.runs = append(s.runs, run{datatype.Numbered(basic.Number()), bytes})
		}
	}
	return s
}

// Describe says what so many bytes hold, as in "8 MPI_INT".
func (s Signature) Describe(bytes int) string {
	if bytes == 0 {
		return "nothing"
	}
	if len(s.runs) == 1 {
		return fmt.Sprint(bytes/s.runs[0].basic.Size(), " ", s.runs[0].basic)
	}
	const shown = 4
	text := ""
	for _, r := range s.runs[:min(len(s.runs), shown)] {
		text += fmt.Sprint(", ", r.bytes/r.basic.Size(), " ", r.basic)
	}
	if len(s.runs) > shown {
		text += ", ..."
	}
	return fmt.Sprintf("%d bytes of {%s}", bytes, text[2:])
}

// A Difference is the first place at which two signatures disagree.
type Difference struct {
	Offset         int
	Sent, Received *datatype.Type
}

// Harmless reports whether the two are names for the same values on this machine, as MPI_LONG and MPI_INT64_T are.
func (d *Difference) Harmless() bool {
	return d.Sent.Kind() == d.Received.Kind() && d.Sent.Size() == d.Received.Size()
}

// Compare returns the first difference within so many bytes that is not Harmless, or else the first that is, or nil.
// MPI_PACKED matches any type.
func Compare(sent, received Signature, bytes int) (harmless *Difference) {
	a, b := cursor{Signature: sent}, cursor{Signature: received}
	// Two periodic sequences that agree for the sum of their periods agree for ever.
	bytes = min(bytes, sent.known(), received.known(), sent.period()+received.period())
	for offset, steps := 0, 0; offset < bytes && steps < 16*mostRuns; steps++ {
		x, y := a.current(), b.current()
		if x.basic != y.basic && x.basic != datatype.Packed && y.basic != datatype.Packed {
			d := &Difference{offset, x.basic, y.basic}
			if !d.Harmless() {
				return d
			}
			if harmless == nil {
				harmless = d
			}
		}
		n := min(x.bytes, y.bytes, bytes-offset)
		a.advance(n)
		b.advance(n)
		offset += n
	}
	return harmless
}

func (s Signature) period() (bytes int) {
	for _, r := range s.runs {
		bytes += r.bytes
	}
	return bytes
}

// known returns for how many bytes the runs speak.
func (s Signature) known() int {
	if s.cut || len(s.runs) == 0 {
		return s.period()
	}
	return math.MaxInt
}

type cursor struct {
	Signature
	index, used int
}

// current returns the rest of the run at hand. A signature's only run has no end.
func (c *cursor) current() run {
	if len(c.runs) == 1 {
		return run{c.runs[0].basic, math.MaxInt}
	}
	return run{c.runs[c.index].basic, c.runs[c.index].bytes - c.used}
}

func (c *cursor) advance(bytes int) {
	c.used += bytes
	if c.used == c.runs[c.index].bytes {
		c.index, c.used = (c.index+1)%len(c.runs), 0
	}
}

// Write encodes the signature.
func (s Signature) Write(w *wire.Writer) {
	w.Bool(s.cut)
	wire.WriteList(w, s.runs, func(r run, w *wire.Writer) { w.Ints(r.basic.Number(), r.bytes) })
}

// Read decodes what Write wrote.
func Read(r *wire.Reader) Signature {
	return Signature{cut: r.Bool(), runs: wire.ReadList(r, func(r *wire.Reader) run { return run{datatype.Numbered(r.Int()), r.Int()} })}
}
