package file

import (
	"cmp"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
)

// Whence says what an offset is counted from.
type Whence int

// The origins of a seek.
const (
	SeekCurrent Whence = 401 + iota
	SeekEnd
	SeekSet
)

// Position returns the individual pointer.
func (f *File) Position() (int, error) { return f.position, f.checkSeekable() }

// Seek moves the individual pointer.
func (f *File) Seek(offset int, whence Whence) error {
	if err := f.checkSeekable(); err != nil {
		return err
	}
	target, err := f.target(f.position, offset, whence)
	if err == nil {
		f.position = target
	}
	return err
}

// SharedPosition returns the shared pointer.
func (f *File) SharedPosition() (int, error) {
	if err := cmp.Or(f.CheckLive(), f.checkSeekable()); err != nil {
		return 0, err
	}
	return f.moveShared(by(0))
}

// SeekShared moves the shared pointer. It is collective.
func (f *File) SeekShared(offset int, whence Whence) error {
	f.awaitNonblocking()
	err := f.agreeOn("offset", offset, cmp.Or(f.checkSeekable(), f.checkNoSplit()))
	if err = f.agreeOn("origin", int(whence), err); err != nil {
		return err
	}
	if f.comm.Rank() == 0 {
		err = f.seekShared(offset, whence)
	}
	return f.agree(err)
}

func (f *File) seekShared(offset int, whence Whence) error {
	position, err := f.moveShared(by(0))
	if err == nil {
		position, err = f.target(position, offset, whence)
	}
	if err == nil {
		_, err = f.moveShared(to(position))
	}
	return err
}

func (f *File) target(current, offset int, whence Whence) (target int, err error) {
	switch whence {
	case SeekSet:
		target = offset
	case SeekCurrent:
		target = current + offset
	case SeekEnd:
		target, err = f.endOffset()
		target += offset
	default:
		err = mpierr.Arg.New("%d is none of MPI_SEEK_SET, MPI_SEEK_CUR and MPI_SEEK_END", whence)
	}
	if err == nil && target < 0 {
		err = mpierr.Arg.New("seeking by %d would put the pointer of %q at %d, before the start of the view", offset, f.storage.name, target)
	}
	return target, err
}

// endOffset returns the offset of the first etype that starts after the last byte of the file.
func (f *File) endOffset() (int, error) {
	v := f.view
	size, err := f.Size()
	if err = cmp.Or(err, v.resolve()); err != nil || v.layout.empty() {
		return 0, err
	}
	beyond := func(offset int) bool { return !v.layout.reaches(offset*v.unit) || v.layout.at(offset*v.unit) >= size }
	low, high := 0, 0
	for ; !beyond(high); low, high = high+1, 2*high+1 {
		if high > farthest/v.unit/2 {
			return 0, mpierr.Type.New("the view of %q never gets past the end of the file", f.storage.name)
		}
	}
	return search(low, high, beyond), nil
}

// runOrdered does a collective access at the shared pointer.
func (f *File) runOrdered(a *access) {
	counts := make([]int, f.comm.Size())
	all := datatype.Of(counts)
	all.Count = 1
	a.fail(f.comm.Allgather(datatype.Of([]int{a.etypes()}), all))
	start := 0
	if f.comm.Rank() == 0 {
		var err error
		start, err = f.moveShared(by(sum(counts)))
		a.fail(err)
	}
	a.fail(f.broadcast(&start))
	a.place(start + sum(counts[:f.comm.Rank()]))
	if !f.storage.pipe {
		a.run()
		return
	}
	for turn := range counts {
		if turn == f.comm.Rank() {
			a.run()
		}
		a.fail(f.comm.Barrier())
	}
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
