package mpit

import (
	"slices"

	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
)

// A Class says how a performance variable behaves.
type Class int

// The classes in use, numbered as in the standard ABI.
const (
	Level     Class = 2
	Counter   Class = 7
	Aggregate Class = 8
	Timer     Class = 9
)

// A Variable is a performance variable; all have the type Unsigned. A level is continuous and
// read-only. The others are sums, which each handle starts, stops and resets for itself.
type Variable struct {
	Description
	Class Class

	ofPeer   func(engine.Traffic) uint64 // or else:
	ofEngine func(engine.Counts) uint64
}

// Variables lists the performance variables.
var Variables = slices.Concat(
	tallies("sent", "sent, those of collectives that do not use shared cells included", func(t engine.Traffic) engine.Tally {
		return engine.Tally{Messages: t.Eager.Messages + t.Rendezvous.Messages, Bytes: t.Eager.Bytes + t.Rendezvous.Bytes}
	}),
	tallies("received", "that have arrived, with or without a receive", func(t engine.Traffic) engine.Tally { return t.Arrived }),
	tallies("sent_eager", "sent without waiting for their receive", func(t engine.Traffic) engine.Tally { return t.Eager }),
	tallies("sent_rendezvous", "whose send waited for their receive", func(t engine.Traffic) engine.Tally { return t.Rendezvous }),
	[]*Variable{
		ofEngine("posted_queue_length", Level, "Receives that have no message yet.", func(c engine.Counts) uint64 { return uint64(c.Posted) }),
		ofEngine("unexpected_queue_length", Level, "Messages that have no receive yet.", func(c engine.Counts) uint64 { return uint64(c.Unexpected) }),
		ofEngine("messages_unexpected", Counter, "Messages that arrived before their receive.", func(c engine.Counts) uint64 { return c.EverUnexpected }),
		ofEngine("wait_time", Timer, "Nanoseconds spent waiting, after the spinning with which a wait begins.", func(c engine.Counts) uint64 { return uint64(c.Idle) }),
	})

func ofEngine(name string, class Class, help string, read func(engine.Counts) uint64) *Variable {
	return &Variable{Description: Description{name, help, tool.TunerBasic, false, tool.Messages}, Class: class, ofEngine: read}
}

// tallies returns the messages and the bytes of one sort, each in all and by peer.
func tallies(suffix, which string, pick func(engine.Traffic) engine.Tally) (variables []*Variable) {
	for _, total := range []Variable{
		{Description{"messages_" + suffix, "Messages " + which + ".", tool.UserBasic, false, tool.Messages}, Counter,
			func(t engine.Traffic) uint64 { return pick(t).Messages }, nil},
		{Description{"bytes_" + suffix, "Bytes in messages " + which + ".", tool.UserBasic, false, tool.Messages}, Aggregate,
			func(t engine.Traffic) uint64 { return pick(t).Bytes }, nil},
	} {
		byPeer := total
		byPeer.Name, byPeer.Verbosity, byPeer.OfComm = total.Name+"_by_peer", tool.UserDetail, true
		byPeer.Help += " One value for each rank of the communicator, which counts that process's messages on any communicator."
		variables = append(variables, &total, &byPeer)
	}
	return variables
}

// A Session is a set of handles.
type Session struct{ Handles []*VariableHandle }

// A VariableHandle is one tool's view of a variable.
type VariableHandle struct {
	*Variable

	process *mpi.Process
	peers   []int32
	running bool
	// held is the value when stopped. When running, it is the value less the process's own count.
	held []uint64
}

// Add gives a session a new handle. comm is needed only by a variable that is bound to one.
func (t *Interface) Add(s *Session, v *Variable, comm *mpi.Comm) (*VariableHandle, error) {
	h := &VariableHandle{Variable: v, process: t.process, running: v.Class == Level, held: make([]uint64, 1)}
	if v.OfComm {
		if comm == nil {
			return nil, mpierr.ToolInvalid.New("%s must be bound to a communicator", v.Name)
		}
		h.peers, h.held = comm.Peers(), make([]uint64, len(comm.Peers()))
	}
	s.Handles = append(s.Handles, h)
	return h, nil
}

// Remove takes a handle from its session.
func (s *Session) Remove(h *VariableHandle) {
	s.Handles = slices.DeleteFunc(s.Handles, func(other *VariableHandle) bool { return other == h })
}

// Len returns the number of the handle's values.
func (h *VariableHandle) Len() int { return len(h.held) }

// moving returns the part of a value that moves.
func (h *VariableHandle) moving(i int) (sum uint64) {
	switch e := h.process.Engine(); {
	case !h.running || e == nil:
	case h.OfComm:
		return h.ofPeer(e.Traffic(int(h.peers[i])))
	case h.ofEngine != nil:
		return h.ofEngine(e.Counts())
	default:
		for peer := range e.Counts().Peers {
			sum += h.ofPeer(e.Traffic(peer))
		}
	}
	return sum
}

// Run starts or stops a sum.
func (h *VariableHandle) Run(running bool) error {
	if h.Class == Level {
		return mpierr.ToolNoStartStop.New("%s is continuous", h.Name)
	}
	values := make([]uint64, h.Len())
	h.Read(values)
	h.running = running
	return h.Write(values)
}

// Read fills Len values.
func (h *VariableHandle) Read(values []uint64) {
	for i, held := range h.held {
		values[i] = held + h.moving(i)
	}
}

// Write sets a sum to Len values.
func (h *VariableHandle) Write(values []uint64) error {
	if h.Class == Level {
		return mpierr.ToolNoWrite.New("%s is read-only", h.Name)
	}
	for i := range h.held {
		h.held[i] = values[i] - h.moving(i)
	}
	return nil
}

// Reset sets a sum to zero.
func (h *VariableHandle) Reset() error { return h.Write(make([]uint64, h.Len())) }

// ReadReset fills Len values and takes them off the sums, so that nothing counted meanwhile is lost.
func (h *VariableHandle) ReadReset(values []uint64) error {
	if h.Class == Level {
		return mpierr.ToolNoWrite.New("%s is read-only", h.Name)
	}
	h.Read(values)
	for i := range h.held {
		h.held[i] -= values[i]
	}
	return nil
}
