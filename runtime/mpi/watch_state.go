package mpi

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"mpigo/runtime/coll"
	"mpigo/runtime/engine"
	"mpigo/runtime/hang"
	"mpigo/runtime/symbol"
)

const (
	mostWants      = 16
	mostSearched   = 1000 // messages without a receive
	trafficMask    = 1<<trafficBits - 1
	longestName    = 64
	goRuntimeFrame = "mpigo/runtime/"
)

func (w *watch) state() hang.Rank {
	p := w.process
	r := hang.Rank{Job: p.place.Job, Rank: p.place.Rank, Size: p.place.Size}
	for _, t := range w.waiters {
		r.Calls = append(r.Calls, t.call)
	}
	if r.Calls != nil {
		r.Unreceived = w.nearestMiss(&r)
	}
	return r
}

func (w *watch) nearestMiss(r *hang.Rank) (nearest []hang.Message) {
	searched := 0
	for arrived := range w.process.engine.Unexpected() {
		if searched++; searched > mostSearched {
			break
		}
		v := arrived.Envelope
		if c := w.comms[v.Context]; c != nil {
			m := hang.Message{Peer: arrived.Peer.ID, PeerInComm: int(v.Source), Tag: int(v.Tag), Context: v.Context, Bytes: arrived.Size}
			if nearest == nil || r.Miss(m) < r.Miss(nearest[0]) {
				m.Comm = c.label()
				nearest = []hang.Message{m}
			}
		}
	}
	return nearest
}

func (w *watch) wants(needs []engine.Need) (wants []hang.Want, more int) {
	for _, need := range needs[:min(len(needs), mostWants)] {
		wants = append(wants, w.want(need))
	}
	return wants, len(needs) - len(wants)
}

func (w *watch) want(need engine.Need) hang.Want {
	want := hang.Want{Verb: need.Verb, Message: hang.Message{Peer: hang.Any, PeerInComm: hang.Any, Tag: hang.Any}}
	if need.Peer != nil {
		want.Peer = need.Peer.ID
	}
	v := need.Envelope
	if v == nil {
		return want
	}
	c := w.comms[v.Context&^trafficMask]
	want.Comm, want.Context, want.Tag = c.label(), v.Context, max(int(v.Tag), hang.Any)
	switch {
	case v.Context&trafficMask == collectiveTraffic:
		if want.Verb = ""; v.Stamp != 0 {
			want.Collective = coll.Describe(v.Stamp)
		}
	case c == nil:
	case need.Peer != nil:
		want.PeerInComm = max(c.remote.rankOf(int32(need.Peer.ID)), hang.Any)
	case uint(v.Source) < uint(c.remote.Size()):
		want.Peer, want.PeerInComm = int(c.remote.peers[v.Source]), int(v.Source)
	}
	return want
}

// label names a communicator, which may be nil, alike in all its ranks.
func (c *Comm) label() string {
	switch {
	case c == nil:
		return "a freed or internal communicator"
	case c == c.process.world || c == c.process.self:
		return c.name
	case c.name != "":
		return fmt.Sprintf("%.*q", longestName, c.name)
	}
	return fmt.Sprintf("unnamed communicator %04x", c.context>>48)
}

// currentCall returns the call that this thread is in.
func (p *Process) currentCall() (call hang.Call) {
	if p.watch.program != nil {
		procedure, from := p.watch.program.Call()
		return hang.Call{Procedure: procedure, Place: hang.Place{Address: uint64(from)}}
	}
	var stack [64]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !slices.ContainsFunc([]string{"mpi.", "engine.", "coll.", "rma.", "file."}, func(pkg string) bool {
			return strings.HasPrefix(frame.Function, goRuntimeFrame+pkg)
		}) {
			call.Place.Source = symbol.Source{File: frame.File, Line: frame.Line}
			break
		}
		call.Procedure = strings.NewReplacer(goRuntimeFrame, "", "(*", "", ")", "").Replace(frame.Function)
	}
	return call
}
