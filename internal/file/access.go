package file

import (
	"cmp"
	"math"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// An access is one read or write. One that has failed before it began has size 0.
type access struct {
	file      *File
	view      *view
	direction direction
	stream    stream

	start, size int  // in the bytes that the view shows
	first, end  int  // the range of the file that holds them
	moved       int  // of them, so far, by an access that goes alone
	ordered     bool // they lie in the file in rising order

	err         error
	finished    bool
	unconfirmed bool // it is nonblocking and collective, and the others' outcome is not known yet
}

// A Position says where an access starts.
type Position struct {
	pointer pointerKind
	offset  int
}

type pointerKind uint8

const (
	noPointer pointerKind = iota
	ownPointer
	groupPointer
)

// At is an explicit offset, in etypes. It neither uses nor moves a pointer.
func At(offset int) Position { return Position{noPointer, offset} }

// Individual is the position of this process's pointer, which the access moves on.
func Individual() Position { return Position{pointer: ownPointer} }

// Shared is the position of the pointer that all ranks share, which the access moves on.
// A collective access takes its data there in the order of the ranks.
func Shared() Position { return Position{pointer: groupPointer} }

// prepare checks an access and measures it. Unless it is at the shared pointer, it also places it.
// One that the caller has a refusal for moves no pointer.
func (a *access) prepare(f *File, d direction, at Position, b datatype.Buffer, refusal error) {
	*a = access{file: f, view: f.view, direction: d}
	a.fail(cmp.Or(a.measure(at, b), refusal))
	if a.err != nil {
		return
	}
	switch at.pointer {
	case noPointer:
		a.place(at.offset)
	case ownPointer:
		a.place(f.position)
		f.position += a.etypes()
	}
}

func (a *access) measure(at Position, b datatype.Buffer) (err error) {
	f, v := a.file, a.view
	if at.pointer != groupPointer {
		err = f.checkSeekable()
	}
	if b.Base == mpi.InPlace {
		err = mpierr.Buffer.New("MPI_IN_PLACE is no buffer for a file")
	}
	if err := cmp.Or(b.Check(), f.checkDirection(a.direction), err); err != nil {
		return err
	}
	if err := v.resolve(); err != nil {
		return err
	}
	a.size, err = a.stream.open(b, v.representation, &f.buffers)
	if err != nil {
		return err
	}
	switch {
	case a.size%v.unit != 0:
		return mpierr.Type.New("the buffer takes %d bytes in %q, which is no whole number of the view's %d-byte etypes",
			a.size, f.storage.name, v.unit)
	case v.layout.empty() && a.direction == reading:
		a.size = 0
	case v.layout.empty() && a.size > 0:
		return mpierr.Type.New("the view of %q has an empty filetype, so nothing can be written through it", f.storage.name)
	}
	return nil
}

// place fixes the offset of an access that has been measured.
func (a *access) place(offset int) {
	l := &a.view.layout
	switch {
	case a.err != nil:
	case offset < 0:
		a.fail(mpierr.Arg.New("offset %d is negative", offset))
	case a.size == 0:
	case offset > (math.MaxInt-a.size)/a.view.unit || !l.reaches(offset*a.view.unit+a.size-1):
		a.fail(a.file.outOfReach(offset))
	default:
		a.start = offset * a.view.unit
		a.first, a.end, a.ordered = l.at(a.start), l.at(a.start+a.size-1)+1, l.ordered(a.start, a.size)
	}
}

func (f *File) outOfReach(offset int) error {
	return mpierr.Arg.New("offset %d of the view leads outside the positions that %q can have", offset, f.storage.name)
}

func (a *access) fail(err error) {
	if err != nil && a.err == nil {
		a.err, a.size = err, 0
	}
}

// try runs a step that touches the program's buffer, and keeps its error or its fault.
func (a *access) try(step func() error) {
	var err error
	fault := engine.Try(func() { err = step() })
	a.err = cmp.Or(a.err, err, fault)
}

func (a *access) etypes() int {
	if a.size == 0 {
		return 0
	}
	return a.size / a.view.unit
}

// finish ends an access that has moved all that it will.
func (a *access) finish() {
	a.stream.close()
	a.finished = true
}

// Done, Result and Needs make an access an mpi.Operation.

func (a *access) Done() bool { return a.finished && !a.unconfirmed }

func (a *access) Result() (mpi.Status, error) {
	status := mpi.EmptyStatus
	if a.err == nil || a.direction == reading {
		status.Bytes = a.stream.moved()
	}
	return status, a.err
}

func (a *access) Needs() []engine.Need { return a.file.needs() }

// Read reads into b. The status tells how much, which is less than b holds at the end of the file.
func (f *File) Read(at Position, b datatype.Buffer) (mpi.Status, error) {
	return f.runIndependent(reading, at, b)
}

// Write writes b.
func (f *File) Write(at Position, b datatype.Buffer) (mpi.Status, error) {
	return f.runIndependent(writing, at, b)
}

// Iread starts a Read.
func (f *File) Iread(at Position, b datatype.Buffer) (*mpi.Request, error) {
	return f.startIndependent(reading, at, b)
}

// Iwrite starts a Write.
func (f *File) Iwrite(at Position, b datatype.Buffer) (*mpi.Request, error) {
	return f.startIndependent(writing, at, b)
}

func (f *File) runIndependent(d direction, at Position, b datatype.Buffer) (mpi.Status, error) {
	f.awaitStarted()
	var a access
	a.prepare(f, d, at, b, nil)
	if at.pointer == groupPointer && a.size > 0 {
		offset, err := f.moveShared(by(a.etypes()))
		a.fail(err)
		a.place(offset)
	}
	if a.isOneRange() && f.storage.moveAtOnce(d, a.stream.direct, a.first) {
		return mpi.Status{Source: mpi.AnySource, Tag: mpi.AnyTag, Bytes: a.size}, nil
	}
	a.run()
	return a.Result()
}

// isOneRange reports whether the access is one piece of memory and one of the file, with nothing to guard it.
func (a *access) isOneRange() bool {
	return a.size > 0 && a.size == len(a.stream.direct) && a.ordered && a.end-a.first == a.size && !a.file.atomic
}

func (f *File) startIndependent(d direction, at Position, b datatype.Buffer) (*mpi.Request, error) {
	a := new(access)
	a.prepare(f, d, at, b, nil)
	if a.err != nil {
		return nil, a.err
	}
	if at.pointer == groupPointer && a.size > 0 {
		f.startShared(a)
	} else {
		f.started.enqueue(a)
	}
	return f.comm.Process().NewRequest(f, a), nil
}

// callsProgram reports whether moving the data runs the program's own conversions.
func (a *access) callsProgram() bool {
	r := a.view.representation
	return r != datatype.Native && r != datatype.External32
}
