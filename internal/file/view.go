package file

import (
	"cmp"
	"math"
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

// DisplacementCurrent starts the view of a Sequential file where the shared pointer is.
const DisplacementCurrent = math.MinInt

// A View says which bytes of a file a process sees, and how values are stored in them.
type View struct {
	Displacement    int            // where the first Filetype starts, in bytes
	Etype, Filetype *datatype.Type // the unit of offsets, and the pattern that repeats
	Representation  string         // "native", "internal", "external32" or a registered name
}

type view struct {
	View
	representation *datatype.Representation
	number         int // of the call of SetView that made it
	writable       bool

	unit        int // the size of an etype in the file; 0 until resolved
	layout      layout
	description []byte
}

func initialView() *view {
	v := View{Etype: datatype.Byte, Filetype: datatype.Byte, Representation: datatype.Native.Name()}
	return &view{View: v, representation: datatype.Native}
}

// SetView changes this process's view and puts both pointers at its start. Registered may be nil.
// It is collective, but waits for no other rank unless the displacement is DisplacementCurrent.
func (f *File) SetView(given View, registered *Representations, hints *info.Info) error {
	f.awaitNonblocking()
	// A call that fails here may succeed on other ranks, and the next must bring all to one number again.
	f.setViews++
	v := &view{View: given, number: f.setViews, writable: f.mode&ReadOnly == 0}
	var err error
	v.representation, err = registered.named(v.Representation)
	err = cmp.Or(f.checkNoSplit(), f.checkView(given), err)
	if given.Displacement == DisplacementCurrent && f.mode&Sequential != 0 {
		if err = f.agree(err); err == nil {
			v.Displacement, err = f.moveShared(by(0))
		}
		if err == nil {
			v.Displacement, err = f.ByteOffset(v.Displacement)
		}
	}
	// The standard forbids calling a user's extent function from here.
	if err == nil && slices.Contains(builtIn[:], v.representation) {
		err = v.resolve()
	}
	if err != nil {
		return err
	}
	f.view, f.position = v, 0
	f.shared.enter(v.number)
	f.hints.update(hints)
	return nil
}

// RefuseView takes the place of a SetView whose arguments could not be decoded.
func (f *File) RefuseView(err error) {
	f.awaitNonblocking()
	f.setViews++
	if f.mode&Sequential != 0 {
		f.agree(err)
	}
}

func (f *File) checkView(v View) error {
	switch sequential, current := f.mode&Sequential != 0, v.Displacement == DisplacementCurrent; {
	case sequential && !current:
		return mpierr.Arg.New("%q was opened with MPI_MODE_SEQUENTIAL, so the displacement must be MPI_DISPLACEMENT_CURRENT", f.storage.name)
	case current && !sequential:
		return mpierr.Arg.New("MPI_DISPLACEMENT_CURRENT needs MPI_MODE_SEQUENTIAL, which %q was not opened with", f.storage.name)
	case !current && (v.Displacement < 0 || v.Displacement > farthest):
		return mpierr.Arg.New("displacement %d is no position in a file", v.Displacement)
	}
	if err := cmp.Or(checkType("etype", v.Etype), checkType("filetype", v.Filetype)); err != nil {
		return err
	}
	switch etype, filetype := v.Etype.Size(), v.Filetype.Size(); {
	case etype == 0:
		return mpierr.Type.New("the etype is empty")
	case filetype%etype != 0:
		return mpierr.Type.New("the filetype's %d bytes are no whole number of %d-byte etypes", filetype, etype)
	}
	return nil
}

func checkType(role string, t *datatype.Type) error {
	switch {
	case t == nil:
		return mpierr.Type.New("the %s is null, freed or not a datatype", role)
	case !t.Committed():
		return mpierr.Type.New("the %s is not committed; call MPI_Type_commit first", role)
	}
	return nil
}

// resolve works out the view in the file's representation, the first time.
func (v *view) resolve() error {
	if v.unit != 0 {
		return nil
	}
	etype, err := v.representation.Twin(v.Etype)
	if err != nil {
		return err
	}
	tile, err := v.representation.Twin(v.Filetype)
	if err != nil {
		return err
	}
	if err := cmp.Or(v.checkOrder("etype", etype), v.checkOrder("filetype", tile)); err != nil {
		return err
	}
	v.unit, v.layout = etype.Size(), newLayout(v.Displacement, tile)
	return nil
}

// checkOrder raises the class that programs know from other MPIs; the standard names none.
func (v *view) checkOrder(role string, t *datatype.Type) error {
	switch {
	case !t.Monotonic(1) && !blocksRise(t):
		return mpierr.IO.New("the %s has displacements that are negative or decrease; sort its blocks", role)
	case v.writable && !t.Ascending(1):
		return mpierr.IO.New("the %s has blocks that overlap, which only a file opened with MPI_MODE_RDONLY allows", role)
	}
	return nil
}

// blocksRise is looser than Monotonic: programs read through blocks that start inside the one before.
func blocksRise(t *datatype.Type) bool {
	last := 0
	for run := range t.Runs(0, t.Size()) {
		if run.Disp < last || run.Count > 1 && run.Stride < 0 {
			return false
		}
		last = run.Disp + (run.Count-1)*run.Stride
	}
	return true
}

// describe returns what another rank needs, beside the displacement, to work out the layout.
// It is nil for a user's representation, which that rank may not have.
func (v *view) describe() []byte {
	if i := slices.Index(builtIn[:], v.representation); v.description == nil && i >= 0 {
		v.description = v.Filetype.Marshal([]byte{byte(i)})
	}
	return v.description
}

func describedLayout(description []byte, displacement int) layout {
	tile, err := datatype.Unmarshal(description[1:])
	if err == nil {
		tile, err = builtIn[description[0]].Twin(tile)
	}
	if err != nil {
		panic(err) // the sender has done the same with success
	}
	return newLayout(displacement, tile)
}

// View returns this process's view.
func (f *File) View() View { return f.view.View }

// ByteOffset returns the position in the file of an offset in the view.
func (f *File) ByteOffset(offset int) (int, error) {
	v := f.view
	switch err := v.resolve(); {
	case err != nil:
		return 0, err
	case offset < 0:
		return 0, mpierr.Arg.New("offset %d is negative", offset)
	case v.layout.empty():
		return v.Displacement, nil
	case offset > farthest/v.unit || !v.layout.reaches(offset*v.unit):
		return 0, f.outOfReach(offset)
	}
	return v.layout.at(offset * v.unit), nil
}

// TypeExtent returns the extent of a type in the representation of the view.
func (f *File) TypeExtent(t *datatype.Type) (int, error) {
	twin, err := f.view.representation.Twin(t)
	if err != nil {
		return 0, err
	}
	return twin.Extent(), nil
}
