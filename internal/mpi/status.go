package mpi

import (
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// A Status describes a completed operation.
type Status struct {
	Source, Tag int
	Bytes       int
	Cancelled   bool
}

var (
	// EmptyStatus is the status of an operation that has none to give.
	EmptyStatus = Status{Source: AnySource, Tag: AnyTag}

	nullStatus = Status{Source: ProcNull, Tag: AnyTag}
)

func receiveStatus(r *engine.Request) Status {
	return Status{int(r.Envelope.Source), int(r.Envelope.Tag), r.Received(), r.Cancelled}
}

// Count returns how many whole items of a type arrived, or Undefined if the last is partial.
func (s Status) Count(t *datatype.Type) int {
	switch {
	case s.Bytes == 0:
		return 0
	case t.Size() == 0 || s.Bytes%t.Size() != 0:
		return Undefined
	}
	return s.Bytes / t.Size()
}
