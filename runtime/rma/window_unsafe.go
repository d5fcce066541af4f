package rma

import (
	"math"
	"unsafe"

	innerdatatype "mpigo/internal/datatype"
	innerrma "mpigo/internal/rma"

	"mpigo/runtime/datatype"
	"mpigo/runtime/info"
	"mpigo/runtime/mpi"
	"mpigo/runtime/reduce"
)

// A Window is a Win whose memory is a slice of T on each rank, and whose displacements are
// indices. Epochs are opened and closed through the Win. Until an operation is complete, its
// slices must be left alone.
type Window[T any] struct {
	*Win
	element *datatype.Type
}

// NewWindow makes a window with length zero values on this rank. It is collective. The memory is
// not Go's, and ends with Free; ranks of one host reach it without each other's help.
func NewWindow[T any](comm *mpi.Comm, length int, hints *info.Info) (*Window[T], error) {
	return allocateWindow[T](comm, Allocate, length, hints)
}

// NewSharedWindow is NewWindow for ranks of one host, all of whose slices Of returns.
func NewSharedWindow[T any](comm *mpi.Comm, length int, hints *info.Info) (*Window[T], error) {
	return allocateWindow[T](comm, AllocateShared, length, hints)
}

func allocateWindow[T any](comm *mpi.Comm, allocate func(*mpi.Comm, int, int, *info.Info) (*Win, error), length int, hints *info.Info) (*Window[T], error) {
	t, err := mpi.TypeOf[T]()
	if err != nil {
		return nil, err
	}
	unit := t.Extent()
	most := math.MaxInt / max(unit, 1) // more than any host has, so it is refused like a negative size
	w, err := allocate(comm, max(-most, min(length, most))*unit, unit, hints)
	if err != nil {
		return nil, err
	}
	window := &Window[T]{w, t}
	clear(window.Local())
	return window, comm.Barrier()
}

// Expose makes a window on the caller's slice, which it keeps alive until Free. It is collective.
func Expose[T any](comm *mpi.Comm, values []T, hints *info.Info) (*Window[T], error) {
	b, err := mpi.BufferOf(values)
	if err != nil {
		return nil, err
	}
	w, err := Create(comm, b.Base, b.Count*b.Type.Extent(), b.Type.Extent(), hints)
	if err != nil {
		return nil, err
	}
	return &Window[T]{w, b.Type}, nil
}

// Local returns this rank's slice, which must not be used after Free. From then on it returns nil.
func (w *Window[T]) Local() []T {
	return sliceOf[T](innerrma.Segment{Base: innerdatatype.PointerAt(innerdatatype.Address(w.Base())), Size: w.Size()})
}

// Of returns another rank's slice, which is empty if this process cannot reach it directly.
func (w *Window[T]) Of(rank int) ([]T, error) {
	s, err := (*innerrma.Win)(w.Win).SharedQuery(rank)
	return sliceOf[T](s), err
}

func sliceOf[T any](s innerrma.Segment) []T {
	if s.Size == 0 {
		return nil
	}
	return unsafe.Slice((*T)(s.Base), s.Size/int(unsafe.Sizeof(*new(T))))
}

func (w *Window[T]) buffer(values []T) datatype.Buffer {
	b, _ := mpi.BufferOf(values) // T passed when the window was made
	return b
}

func (w *Window[T]) addressOf(value *T) datatype.Address {
	if value == nil {
		return datatype.Address{}
	}
	return w.buffer(unsafe.Slice(value, 1)).Base
}

func (w *Window[T]) at(rank, index int, values []T) Target {
	return Target{rank, index, len(values), w.element}
}

// Put copies values into a rank's slice, from index on.
func (w *Window[T]) Put(values []T, rank, index int) error {
	return w.Win.Put(w.buffer(values), w.at(rank, index, values))
}

// Get fills values from a rank's slice, from index on.
func (w *Window[T]) Get(values []T, rank, index int) error {
	return w.Win.Get(w.buffer(values), w.at(rank, index, values))
}

// Accumulate combines values into a rank's slice with a predefined operation, each atomically.
func (w *Window[T]) Accumulate(values []T, rank, index int, op *reduce.Op) error {
	return w.Win.Accumulate(w.buffer(values), w.at(rank, index, values), op)
}

// GetAccumulate is an Accumulate that puts what was there before into former.
func (w *Window[T]) GetAccumulate(values, former []T, rank, index int, op *reduce.Op) error {
	return w.Win.GetAccumulate(w.buffer(values), w.buffer(former), w.at(rank, index, former), op)
}

// FetchAndOp is a GetAccumulate of one number.
func (w *Window[T]) FetchAndOp(value T, former *T, rank, index int, op *reduce.Op) error {
	return w.Win.FetchAndOp(w.addressOf(&value), w.addressOf(former), w.element, rank, index, op)
}

// CompareAndSwap atomically replaces one integer or bool with value if it equals expected, and
// puts what was there before into former.
func (w *Window[T]) CompareAndSwap(expected, value T, former *T, rank, index int) error {
	return w.Win.CompareAndSwap(w.addressOf(&value), w.addressOf(&expected), w.addressOf(former), w.element, rank, index)
}

// Rput is a Put, under a lock, with a request that completes when values may be changed.
func (w *Window[T]) Rput(values []T, rank, index int) (*mpi.Request, error) {
	return w.Win.Rput(w.buffer(values), w.at(rank, index, values))
}

// Rget is a Get, under a lock, with a request that completes when values is filled.
func (w *Window[T]) Rget(values []T, rank, index int) (*mpi.Request, error) {
	return w.Win.Rget(w.buffer(values), w.at(rank, index, values))
}
