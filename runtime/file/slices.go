package file

import (
	"mpigo/runtime/datatype"
	"mpigo/runtime/mpi"
)

// SetViewOf shows the file, from this many bytes on, as values of type T, so that offsets count
// values. They are stored without padding. The representation is "native", or "external32", which
// for Go's types is what encoding/binary calls BigEndian. It is collective.
func SetViewOf[T any](f *File, displacement int, representation string) error {
	t, err := mpi.TypeOf[T]()
	if err != nil {
		return err
	}
	record, err := datatype.Contiguous(t.Size(), datatype.Byte)
	if err != nil {
		return err
	}
	record.Commit()
	return f.SetView(View{displacement, record, record, representation}, nil)
}

// Read fills values and returns how many it read, which is fewer only at the end of the file.
func Read[T any](f *File, at Position, values []T) (int, error) {
	return accessSlice(f.Read, at, values)
}

// Iread starts a Read.
func Iread[T any](f *File, at Position, values []T) (*mpi.Request, error) {
	return startSlice(f.Iread, at, values)
}

// Write writes values and returns how many it wrote.
func Write[T any](f *File, at Position, values []T) (int, error) {
	return accessSlice(f.Write, at, values)
}

// Iwrite starts a Write.
func Iwrite[T any](f *File, at Position, values []T) (*mpi.Request, error) {
	return startSlice(f.Iwrite, at, values)
}

// ReadAll is a Read that all ranks of the file make together.
func ReadAll[T any](f *File, at Position, values []T) (int, error) {
	return accessSlice(f.ReadAll, at, values)
}

// IreadAll starts a ReadAll.
func IreadAll[T any](f *File, at Position, values []T) (*mpi.Request, error) {
	return startSlice(f.IreadAll, at, values)
}

// WriteAll is a Write that all ranks of the file make together.
func WriteAll[T any](f *File, at Position, values []T) (int, error) {
	return accessSlice(f.WriteAll, at, values)
}

// IwriteAll starts a WriteAll.
func IwriteAll[T any](f *File, at Position, values []T) (*mpi.Request, error) {
	return startSlice(f.IwriteAll, at, values)
}

func accessSlice[T any](do func(Position, datatype.Buffer) (mpi.Status, error), at Position, values []T) (int, error) {
	b, err := mpi.BufferOf(values)
	if err != nil || b.Type.Size() == 0 {
		return 0, err
	}
	status, err := do(at, b)
	return status.Bytes / b.Type.Size(), err
}

func startSlice[T any](start func(Position, datatype.Buffer) (*mpi.Request, error), at Position, values []T) (*mpi.Request, error) {
	b, err := mpi.BufferOf(values)
	if err != nil {
		return nil, err
	}
	return start(at, b)
}
