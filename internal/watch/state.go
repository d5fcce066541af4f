package watch

import (
	"runtime"
	"slices"
	"strings"

	"mpigo/internal/coll"
	"mpigo/internal/contextid"
	"mpigo/internal/engine"
	"mpigo/internal/hang"
	"mpigo/internal/symbol"
)

const (
	mostWants    = 16
	mostSearched = 1000 // messages without a receive
)

func (w *Watch) state() hang.Rank {
	place := w.network.Place
	r := hang.Rank{Job: place.Job, Rank: place.Rank, Size: place.Size}
	for _, t := range w.waiters {
		r.Calls = append(r.Calls, t.call)
	}
	if r.Calls != nil {
		r.Unreceived = w.nearestMiss(&r)
	}
	return r
}

func (w *Watch) nearestMiss(r *hang.Rank) (nearest []hang.Message) {
	searched := 0
	for arrived := range w.network.Engine.Unexpected() {
		searched++
		if searched > mostSearched {
			break
		}
		v := arrived.Envelope
		if c := w.process.Comm(v.Context); c != nil {
			m := hang.Message{Peer: arrived.Peer.ID, PeerInComm: int(v.Source), Tag: int(v.Tag), Context: v.Context, Bytes: arrived.Size}
			if nearest == nil || r.Miss(m) < r.Miss(nearest[0]) {
				m.Comm = labelOf(c)
				nearest = []hang.Message{m}
			}
		}
	}
	return nearest
}

func (w *Watch) wants(needs []engine.Need) (wants []hang.Want, more int) {
	for _, need := range needs[:min(len(needs), mostWants)] {
		wants = append(wants, w.want(need))
	}
	return wants, len(needs) - len(wants)
}

func (w *Watch) want(need engine.Need) hang.Want {
	want := hang.Want{Verb: need.Verb, Message: hang.Message{Peer: hang.Any, PeerInComm: hang.Any, Tag: hang.Any}}
	if need.Peer != nil {
		want.Peer = need.Peer.ID
	}
	v := need.Envelope
	if v == nil {
		return want
	}
	c := w.process.Comm(contextid.OfComm(v.Context))
	want.Comm, want.Context, want.Tag = labelOf(c), v.Context, max(int(v.Tag), hang.Any)
	switch {
	case contextid.IsCollective(v.Context):
		want.Verb = ""
		if v.Stamp != 0 {
			want.Collective = coll.Describe(v.Stamp)
		}
	case c == nil:
	case need.Peer != nil:
		want.PeerInComm = max(slices.Index(c.Peers(), int32(need.Peer.ID)), hang.Any)
	case uint(v.Source) < uint(len(c.Peers())):
		want.Peer, want.PeerInComm = int(c.Peers()[v.Source]), int(v.Source)
	}
	return want
}

func labelOf(c Comm) string {
	if c == nil {
		return "a freed or internal communicator"
	}
	return c.Label()
}

// libraryFrames begin the names of the functions between a Go program's call and its wait.
var libraryFrames = []string{"runtime/", "internal/"}

// currentCall returns the call that this thread is in.
func (w *Watch) currentCall() (call hang.Call) {
	if w.program != nil {
		procedure, from := w.program.Call()
		return hang.Call{Procedure: procedure, Place: hang.Place{Address: uint64(from)}}
	}
	var stack [64]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !slices.ContainsFunc(libraryFrames, func(pkg string) bool { return strings.HasPrefix(frame.Function, "mpigo/"+pkg) }) {
			call.Place.Source = symbol.Source{File: frame.File, Line: frame.Line}
			break
		}
		call.Procedure = strings.NewReplacer("mpigo/runtime/", "", "mpigo/internal/", "", "[...]", "", "(*", "", ")", "").Replace(frame.Function)
	}
	return call
}
