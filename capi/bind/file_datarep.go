package bind

import (
	"mpigo/capi/host"
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
)

// A userRepresentation holds what a program has passed to MPI_Register_datarep.
type userRepresentation struct {
	library        *Library
	name           string
	extentFunction word
	state          word
}

func (l *Library) registerDatarep(name string, read, write, extent, state word) error {
	if extent == 0 {
		return mpierr.Arg.New("the extent function of the data representation %q is NULL", name)
	}
	u := &userRepresentation{library: l, name: name, extentFunction: extent, state: state}
	return l.representations.Register(datatype.NewRepresentation(name, u.extent, u.conversion("read", read), u.conversion("write", write)))
}

func (u *userRepresentation) extent(t *datatype.Type) (int, error) {
	extent := heapInt()
	err := u.call("extent", t, func(handle word) word { return host.Invoke(u.extentFunction, handle, wordOf(extent), u.state) })
	return *extent, err
}

// heapInt returns memory that stays in place if a callback makes the stack grow.
//
//go:noinline
func heapInt() *int { return new(int) }

// conversion serves both kinds of function: a count is bounded by the stage that data passes through.
func (u *userRepresentation) conversion(role string, function word) datatype.ConvertFunc {
	if function == 0 {
		return nil
	}
	return func(b datatype.Buffer, count int, file []byte, position int) error {
		return u.call(role, b.Type, func(handle word) word {
			return host.Invoke(function, word(b.Base), handle, word(count), wordOf(&file[0]), word(position), u.state)
		})
	}
}

func (u *userRepresentation) call(role string, t *datatype.Type, function func(handle word) word) error {
	var code int32
	u.library.datatypes.lend(t, func(handle word) {
		u.library.process.Outside(func() { code = int32(function(handle)) })
	})
	if code != 0 {
		return mpierr.Conversion.New("the %s function of the data representation %q returned %d for %v", role, u.name, code, t)
	}
	return nil
}
