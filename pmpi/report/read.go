// Package report reads a trace and tells what is in it: a profile, the steps of one collective, a page.
package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"mpigo/pmpi/trace"
)

// A Trace is what a job recorded. Times are microseconds since it began.
type Trace struct {
	Ranks       int
	State       string
	Calls       []*Call       // by start
	Messages    []*Message    // by the time of sending; only those with both ends
	Collectives []*Collective // by start
	End         float64

	byRank   map[int][]*Call
	recorded map[int]rankNote
}

type rankNote struct {
	dropped    int
	unfinished bool
}

// A Call is one call of a procedure.
type Call struct {
	Procedure, Object string
	Rank, Thread      int
	Start, End        float64
	Error             int
	Unfinished        bool
}

// A Message went from one rank to another, or through their shared cells.
type Message struct {
	Send, Receive *Event
}

// A Collective is one call in all its ranks.
type Collective struct {
	Choices []*Event // one for each rank
	Steps   []*Event // by time
}

// An Event is a line of the file.
type Event struct {
	Name     string  `json:"name"`
	Category string  `json:"cat"`
	Phase    string  `json:"ph"`
	Rank     int     `json:"pid"`
	Thread   int     `json:"tid"`
	Time     float64 `json:"ts"`
	Duration float64 `json:"dur"`
	Args     struct {
		Object, Flow, Call, Payload, Procedure, Algorithm, Reason   string
		Peer, Tag, Bytes, Round, First, Count, Size, Error, Dropped int
		Unfinished, Rendezvous, Shared, Kernel                      bool
		ByHost                                                      bool `json:"by_host"`
	} `json:"args"`

	partner *Event // the other end of a message
}

type heading struct {
	Format, State  string
	Version, Ranks int
}

const (
	mostRanks  = 1 << 24
	latestTime = 1e15
)

var errForeign = errors.New("not a trace written by mpigo; make one with mpiexec --trace FILE.json")

// Read takes a trace as mpigo writes it, or as a tool for JSON has rewritten it.
func Read(from io.Reader) (*Trace, error) {
	buffered := bufio.NewReader(from)
	if start, _ := buffered.Peek(3); string(start) == "\ufeff" {
		buffered.Discard(3)
	} else if len(start) == 0 {
		return nil, errors.New("the file is empty")
	}
	r := reader{decoder: json.NewDecoder(buffered)}
	switch err := r.document(); {
	case r.Format != trace.Format && (r.Format != "" || !r.ended(err)):
		return nil, errForeign
	case r.Version > trace.Version:
		return nil, fmt.Errorf("the trace has version %d of the format, and this mpigo reads up to %d; use a newer one", r.Version, trace.Version)
	case r.ended(err):
		return nil, fmt.Errorf("the file is cut short after %d events; copy it again, or run the job again", len(r.events))
	case err != nil:
		return nil, fmt.Errorf("the trace is damaged near byte %d: %w", r.decoder.InputOffset(), err)
	}
	return r.connect()
}

type reader struct {
	heading
	decoder *json.Decoder
	events  []*Event
}

// ended reports whether an error is the end of the file. From Go 1.27 on, that may be a syntax error.
func (r *reader) ended(err error) bool {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return syntax.Error() == "unexpected end of JSON input"
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func (r *reader) expect(delimiter json.Delim) error {
	token, err := r.decoder.Token()
	if err == nil && token != delimiter {
		err = fmt.Errorf("%v should come here", delimiter)
	}
	return err
}

func (r *reader) document() error {
	err := r.expect('{')
	for err == nil && r.decoder.More() {
		var key json.Token
		key, err = r.decoder.Token()
		switch {
		case err != nil:
		case key == "otherData":
			err = r.decoder.Decode(&r.heading)
		case key == "traceEvents":
			err = r.list()
		default:
			err = r.decoder.Decode(new(json.RawMessage))
		}
	}
	if err != nil {
		return err
	}
	return r.expect('}')
}

func (r *reader) list() error {
	if err := r.expect('['); err != nil {
		return err
	}
	e := new(Event)
	for r.decoder.More() {
		*e = Event{}
		if err := r.decoder.Decode(e); err != nil {
			return err
		}
		// A flow says nothing that the instants at its ends do not.
		if e.Phase == "X" || e.Phase == "i" || e.Name == "process_name" {
			r.events, e = append(r.events, e), new(Event)
		}
	}
	return r.expect(']')
}

// connect joins the ends of messages, and the ranks of collectives.
func (r *reader) connect() (*Trace, error) {
	if r.Ranks < 1 || r.Ranks > mostRanks {
		return nil, fmt.Errorf("the trace is damaged: it claims %d ranks", r.Ranks)
	}
	t := &Trace{Ranks: r.Ranks, State: r.State, byRank: map[int][]*Call{}, recorded: map[int]rankNote{}}
	slices.SortStableFunc(r.events, func(a, b *Event) int { return cmp.Compare(a.Time, b.Time) })
	ends, collectives := map[string]*Event{}, map[string]*Collective{}
	for _, e := range r.events {
		if e.Rank < 0 || e.Rank >= t.Ranks || e.Time < 0 || e.Duration < 0 || e.Time+e.Duration > latestTime || e.Args.Bytes < 0 {
			return nil, fmt.Errorf("the trace is damaged: an event %q has rank %d of %d, time %g, duration %g and %d bytes",
				e.Name, e.Rank, t.Ranks, e.Time, e.Duration, e.Args.Bytes)
		}
		t.End = max(t.End, e.Time+e.Duration)
		switch {
		case e.Phase == "X":
			call := &Call{e.Name, e.Args.Object, e.Rank, e.Thread / t.Ranks, e.Time, e.Time + e.Duration, e.Args.Error, e.Args.Unfinished}
			t.Calls = append(t.Calls, call)
			t.byRank[e.Rank] = append(t.byRank[e.Rank], call)
		case e.Phase == "M":
			t.recorded[e.Rank] = rankNote{e.Args.Dropped, e.Args.Unfinished}
		case e.Args.Call != "":
			t.addStep(collectives, e)
		}
		if other := ends[e.Args.Flow]; other != nil && other.Name != e.Name {
			e.partner, other.partner = other, e
			delete(ends, e.Args.Flow)
		} else if e.Args.Flow != "" {
			ends[e.Args.Flow] = e
		}
	}
	for _, e := range r.events {
		if e.Name == "send" && e.partner != nil {
			t.Messages = append(t.Messages, &Message{e, e.partner})
		}
	}
	return t, nil
}

func (t *Trace) addStep(collectives map[string]*Collective, e *Event) {
	c := collectives[e.Args.Call]
	switch {
	case e.Name == "algorithm" && c == nil:
		c = &Collective{Choices: []*Event{e}}
		t.Collectives = append(t.Collectives, c)
		collectives[e.Args.Call] = c
	case e.Name == "algorithm":
		c.Choices = append(c.Choices, e)
	case c != nil:
		c.Steps = append(c.Steps, e)
	}
}

// callAround returns the call in which an event happened, or nil.
func (t *Trace) callAround(e *Event) *Call {
	const mostOpen = 64 // calls that began later and have ended, in callbacks or other threads
	calls := t.byRank[e.Rank]
	after, _ := slices.BinarySearchFunc(calls, e.Time, func(c *Call, time float64) int { return cmp.Or(cmp.Compare(c.Start, time), -1) })
	for _, c := range slices.Backward(calls[max(0, after-mostOpen):after]) {
		if c.End >= e.Time {
			return c
		}
	}
	return nil
}
