package mpit

import (
	"encoding/binary"
	"slices"

	"mpigo/internal/coll"
	"mpigo/internal/engine"
	"mpigo/internal/tool"
	"mpigo/pmpi/trace"
)

// An EventType has elements that are strings, and then elements of the type Count.
type EventType struct {
	Description
	Elements *Enum // their names
	texts    int
}

const textElementSize = 128

func eventType(name string, topic *tool.Topic, help string, texts int, elements ...string) *EventType {
	help += " With no communicator, it is raised for all."
	return &EventType{Description{name, help, tool.UserDetail, true, topic}, &Enum{name, elements}, texts}
}

var (
	stepElements = []string{"call", "round", "peer", "bytes", "first", "count", "shared"}

	messageSent = eventType("message_sent", tool.Messages,
		"A message has left for a process, given by its rank in MPI_COMM_WORLD.", 0, "process", "tag", "bytes", "rendezvous")
	messageReceived = eventType("message_received", tool.Messages,
		"A receive is done. The sender is given by its rank in MPI_COMM_WORLD, and in the communicator.", 0, "process", "tag", "bytes", "source")
	collectiveEvents = [...]*EventType{
		coll.Chosen: eventType("collective_begin", tool.Collectives,
			"A collective has chosen its algorithm. The number of the call is the same in all ranks.", 3, "procedure", "algorithm", "reason", "call"),
		coll.Sent: eventType("collective_send", tool.Collectives,
			"A collective sends a range of items to a rank, by message or through shared cells.", 0, stepElements...),
		coll.Received: eventType("collective_receive", tool.Collectives, "A collective has received a range of items from a rank.", 0, stepElements...),
		coll.Reduced:  eventType("collective_reduce", tool.Collectives, "A collective applies its operation to a range of items.", 0, stepElements...),
		coll.Finished: eventType("collective_end", tool.Collectives, "A collective has finished in this rank.", 0, "call"),
	}

	// EventTypes lists them all.
	EventTypes = slices.Concat([]*EventType{messageSent, messageReceived}, collectiveEvents[:])

	// Sources lists the one source of events, whose ticks are the nanoseconds of Now.
	Sources = []*Description{{Name: "mpigo", Help: "All events of this process, timed by the clock of MPI_Wtime."}}
)

// Now returns the present timestamp.
func Now() int64 { return trace.Now() }

// Element returns an element's type, and where it lies in Event.Bytes. The one after the last gives their length.
func (t *EventType) Element(i int) (_ Type, offset int) {
	if i < t.texts {
		return Chars, i * textElementSize
	}
	return Count, t.texts*textElementSize + (i-t.texts)*8
}

// An Event is one instance of a type.
type Event struct {
	Type    *EventType
	Time    int64
	texts   [3]string
	numbers [7]int
}

// Element returns an element as C has it.
func (e *Event) Element(i int) []byte {
	if i < e.Type.texts {
		return append([]byte(e.texts[i][:min(len(e.texts[i]), textElementSize-1)]), 0)
	}
	return binary.NativeEndian.AppendUint64(nil, uint64(e.numbers[i-e.Type.texts]))
}

// Bytes returns all the elements as C has them.
func (e *Event) Bytes() []byte {
	_, size := e.Type.Element(len(e.Type.Elements.Items))
	all := make([]byte, size)
	for i := range e.Type.Elements.Items {
		_, offset := e.Type.Element(i)
		copy(all[offset:], e.Element(i))
	}
	return all
}

// Message makes an event of what the engine reports.
func (q *eventQueue) Message(t engine.Transfer) {
	if t.Phase != engine.Moved {
		return
	}
	e := Event{Type: messageSent, numbers: [7]int{t.Peer, int(t.Envelope.Tag), t.Size, bit(t.Rendezvous)}}
	if t.Received {
		e.Type, e.numbers[3] = messageReceived, int(t.Envelope.Source)
	}
	q.raise(&e, t.Envelope.Context)
}

// Step makes an event of what a collective reports.
func (q *eventQueue) Step(s coll.Event) {
	e := Event{Type: collectiveEvents[s.Action], numbers: [7]int{int(s.Tag), s.Round, s.Peer, s.Bytes, s.First, s.Count, bit(s.Shared)}}
	switch s.Action {
	case coll.Chosen:
		e.texts = [3]string{s.Kind.Procedure(s.Mode), s.Algorithm, s.Reason}
	case coll.Reduced:
		e.numbers[2] = s.Rank
	}
	q.raise(&e, s.Context)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
