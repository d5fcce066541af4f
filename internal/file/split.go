package file

import (
	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// A splitAccess is a collective access that was done by its begin call and waits for its end call.
type splitAccess struct {
	active    bool
	direction direction
	pointer   pointerKind
	status    mpi.Status
}

// BeginReadAll begins a split ReadAll. If it fails, there is nothing to end.
func (f *File) BeginReadAll(at Position, b datatype.Buffer) error { return f.begin(reading, at, b) }

// BeginWriteAll begins a split WriteAll. If it fails, there is nothing to end.
func (f *File) BeginWriteAll(at Position, b datatype.Buffer) error { return f.begin(writing, at, b) }

// EndReadAll ends the BeginReadAll that had the same sort of position.
func (f *File) EndReadAll(at Position) (mpi.Status, error) { return f.end(reading, at) }

// EndWriteAll ends the BeginWriteAll that had the same sort of position.
func (f *File) EndWriteAll(at Position) (mpi.Status, error) { return f.end(writing, at) }

func (f *File) begin(d direction, at Position, b datatype.Buffer) error {
	status, err := f.runCollective(d, at, b, nil)
	if err == nil {
		f.split = splitAccess{true, d, at.pointer, status}
	}
	return err
}

func (f *File) end(d direction, at Position) (mpi.Status, error) {
	if s := f.split; !s.active || s.direction != d || s.pointer != at.pointer {
		return mpi.EmptyStatus, mpierr.IO.New("no split collective access of this kind has been begun on %q", f.storage.name)
	}
	f.split.active = false
	return f.split.status, nil
}

func (f *File) checkNoSplit() error {
	if f.split.active {
		return mpierr.IO.New("a split collective access on %q is still active; make its _end call first", f.storage.name)
	}
	return nil
}
