package bind

import (
	"cmp"

	"mpigo/capi/abi"
	"mpigo/internal/datatype"
	"mpigo/internal/file"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

var _ = onOpen(func(l *Library) { l.files.open(l, fileKind, abi.Files, mpierr.File, "file") })

// fileOwner returns what holds the error handler of a file, or of MPI_FILE_NULL for nil.
func (l *Library) fileOwner(f *file.File) mpierr.Owner {
	if f == nil {
		return &l.errors.noFile
	}
	return f
}

// onNoFile has an error raised on MPI_FILE_NULL.
func (l *Library) onNoFile(err error) error { return mpierr.On(&l.errors.noFile, err) }

func (l *Library) openFile(comm *mpi.Comm, name string, amode word, hints *info.Info) (*file.File, error) {
	// A rank with a bad mode must still take part.
	mode, ok := abi.FileModes.Translate(int(int32(amode)), l.abi, abi.Standard)
	if !ok {
		mode = -1
	}
	f, err := file.Open(comm, name, file.Mode(mode), hints)
	if err != nil {
		return nil, l.onNoFile(err)
	}
	f.SetErrhandler(l.errors.noFile.Errhandler())
	return f, nil
}

// closeFile nulls the handle even after an error, since the file is closed all the same.
func (l *Library) closeFile(f *file.File, address word) error {
	err := f.Close()
	store(address, l.files.width, l.files.release(load(address, l.files.width)))
	return mpierr.On(f, err)
}

func (l *Library) setView(f *file.File, v file.View, hints *info.Info) error {
	if v.Displacement == abi.DisplacementCurrent.Values[l.abi] {
		v.Displacement = file.DisplacementCurrent
	}
	return f.SetView(v, &l.representations, hints)
}

// seekShared takes part even with a bad origin.
func (l *Library) seekShared(f *file.File, offset int, whence word) error {
	origin := -1
	refusal := refusalOf(func() { origin = l.choice(abi.Whences, whence) })
	return cmp.Or(refusal, f.SeekShared(offset, file.Whence(origin)))
}

// viewOf stores the name of the view's representation, and returns types that the caller may free.
func viewOf(f *file.File, name word) (disp int, etype, filetype *datatype.Type, err error) {
	v := f.View()
	storeString(nonNull(name, "datarep"), file.MaxRepresentationName+1, v.Representation)
	etype, err = ownCopy(v.Etype)
	if err == nil {
		filetype, err = ownCopy(v.Filetype)
	}
	return v.Displacement, etype, filetype, err
}

func ownCopy(t *datatype.Type) (*datatype.Type, error) {
	if t.Predefined() {
		return t, nil
	}
	return datatype.Dup(t)
}
