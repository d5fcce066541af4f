package datatype

import "mpigo/internal/mpierr"

// A Representation is a way of writing basic elements in a file.
type Representation struct {
	name        string
	extent      func(basic *Type) (int, error) // nil for Native
	read, write ConvertFunc
}

// A ConvertFunc converts count basic elements of a buffer, from the one numbered position on, to or
// from their bytes in a file. It is given the whole buffer each time.
type ConvertFunc func(b Buffer, count int, file []byte, position int) error

// The representations that the standard defines.
var (
	Native     = &Representation{name: "native"}
	External32 = &Representation{name: "external32", extent: external32Size}
)

// NewRepresentation returns a user's representation. Extent gives the size in the file of a
// basic type; a pair is asked about part by part. If read or write is nil, bytes go that way unchanged.
func NewRepresentation(name string, extent func(basic *Type) (int, error), read, write ConvertFunc) *Representation {
	return &Representation{name, extent, read, write}
}

// Name returns what users call the representation.
func (r *Representation) Name() string { return r.name }

// Twin returns the committed type that t's constructors would have made on a machine whose
// memory is in the representation, with no alignment. So displacements in items scale, and those
// in bytes stay. A twin describes a layout and a signature only: it is not for Marshal or for users.
// Each call asks a user's extent function anew, once for each basic type.
func (r *Representation) Twin(t *Type) (*Type, error) {
	if r == Native {
		return t, nil
	}
	if twin := t.external.Load(); twin != nil && r == External32 {
		return twin, nil
	}
	twin, err := r.twin(t, map[*Type]*Type{LB: LB, UB: UB})
	if r == External32 {
		t.external.Store(twin)
	}
	return twin, err
}

func (r *Representation) twin(t *Type, known map[*Type]*Type) (twin *Type, err error) {
	if twin, ok := known[t]; ok {
		return twin, nil
	}
	if t.basic == t {
		twin, err = r.basicTwin(t)
	} else {
		twin, err = r.compoundTwin(t, known)
	}
	if err != nil {
		return nil, err
	}
	twin.usable, known[t] = true, twin
	return twin, nil
}

func (r *Representation) basicTwin(t *Type) (*Type, error) {
	size, err := r.extent(t)
	switch {
	case err != nil:
		return nil, err
	case size == Undefined:
		return nil, mpierr.ValueTooLarge.New("the extent of %v in the representation %q is MPI_UNDEFINED", t, r.name)
	case size <= 0:
		return nil, mpierr.Conversion.New("the extent of %v in the representation %q is %d, which is not positive", t, r.name, size)
	}
	twin := newBasic(t.kind, size, 1)
	twin.name = t.name
	return twin, nil
}

func (r *Representation) compoundTwin(t *Type, known map[*Type]*Type) (twin *Type, err error) {
	olds := t.types
	if value, index, _ := t.Pair(); value != nil {
		olds = []*Type{value, index}
	}
	twins := make([]*Type, len(olds))
	for i, old := range olds {
		twins[i], err = r.twin(old, known)
		if err != nil {
			return nil, err
		}
	}
	if t.kind == Pair {
		twin, err = Struct([]int{1, 1}, []int{0, twins[0].size}, twins)
		if err == nil {
			twin.depth = 0 // as the pair's own, so that the twin is within the limit if t is
		}
		return twin, err
	}
	return recipe{combiner: t.combiner, numbers: t.numbers, types: twins}.build()
}
