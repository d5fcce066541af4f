package file

import (
	"math/bits"

	"mpigo/internal/mpierr"
)

// A Mode says how a file is opened: exactly one of ReadOnly, WriteOnly and ReadWrite, or-ed with any others.
type Mode int

// The modes.
const (
	Append Mode = 1 << iota // the pointers start at the end of the file
	Create
	DeleteOnClose
	Exclusive // fail if the file to create exists
	ReadOnly
	ReadWrite
	Sequential // only the shared pointer is used, and never moved back
	UniqueOpen
	WriteOnly
)

func (m Mode) check() error {
	switch {
	case m < 0 || m >= WriteOnly<<1:
		return mpierr.Amode.New("the access mode has bits that are no file's MPI_MODE_ constant")
	case bits.OnesCount(uint(m&(ReadOnly|WriteOnly|ReadWrite))) != 1:
		return mpierr.Amode.New("the access mode needs exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR")
	case m&ReadOnly != 0 && m&(Create|Exclusive) != 0:
		return mpierr.Amode.New("MPI_MODE_RDONLY cannot go with MPI_MODE_CREATE or MPI_MODE_EXCL")
	case m&ReadWrite != 0 && m&Sequential != 0:
		return mpierr.Amode.New("MPI_MODE_SEQUENTIAL cannot go with MPI_MODE_RDWR")
	}
	return nil
}

// A direction says which way an access moves data.
type direction bool

const (
	reading direction = false
	writing direction = true
)

func (f *File) checkDirection(d direction) error {
	switch {
	case f.closed:
		return f.CheckLive()
	case d == writing && f.mode&ReadOnly != 0:
		return mpierr.ReadOnly.New("%q was opened with MPI_MODE_RDONLY and cannot be changed", f.storage.name)
	case d == reading && f.mode&WriteOnly != 0:
		return mpierr.Access.New("%q was opened with MPI_MODE_WRONLY and cannot be read", f.storage.name)
	}
	return nil
}

func (f *File) checkSeekable() error {
	if f.mode&Sequential != 0 {
		return mpierr.UnsupportedOperation.New(
			"%q was opened with MPI_MODE_SEQUENTIAL, which allows only reads and writes at the shared pointer", f.storage.name)
	}
	return nil
}
