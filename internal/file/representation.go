package file

import (
	"strings"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
)

// MaxRepresentationName is the length of the longest name of a representation.
const MaxRepresentationName = 127

var builtIn = [...]*datatype.Representation{datatype.Native, datatype.External32}

// Representations are the data representations that a program has defined. The zero value has none.
type Representations struct {
	byName map[string]*datatype.Representation
}

// Register lets views use a representation by its name.
func (r *Representations) Register(representation *datatype.Representation) error {
	name := representation.Name()
	if name == "" || len(name) > MaxRepresentationName {
		return mpierr.Arg.New("the name of a data representation has 1 to %d bytes, not %d", MaxRepresentationName, len(name))
	}
	if _, err := r.named(name); err == nil {
		return mpierr.DupDatarep.New("there is already a data representation %q", name)
	}
	if r.byName == nil {
		r.byName = map[string]*datatype.Representation{}
	}
	r.byName[name] = representation
	return nil
}

func (r *Representations) named(name string) (*datatype.Representation, error) {
	// Programs spell these in capitals too, since other MPIs accept that.
	switch strings.ToLower(name) {
	case "native", "internal":
		return datatype.Native, nil
	case "external32":
		return datatype.External32, nil
	}
	if r != nil && r.byName[name] != nil {
		return r.byName[name], nil
	}
	return nil, mpierr.UnsupportedDatarep.New(
		"there is no data representation %q; choose from native, internal and external32, or register it first", name)
}
