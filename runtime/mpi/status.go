package mpi

import "mpigo/runtime/engine"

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
