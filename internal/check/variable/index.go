package variable

import (
	"iter"

	"mpigo/internal/symbol"
)

// A Frame is a function that is running, at a call that it has made.
type Frame struct{ PC, CallFrame, FramePointer, StackPointer int }

// An Index keeps the units of this process that have been asked for. Its zero value is ready for use.
type Index struct {
	code  symbol.Map
	units []loaded
	byPC  map[int]loaded
	bare  map[string]bool // the files with no debug information at all
}

type loaded struct {
	*Unit
	bias int // from the linker's addresses to the process's
}

// Describes reports whether the code at an address has debug information.
func (x *Index) Describes(pc int) bool { return x.unitAt(pc).Unit != nil }

func (x *Index) unitAt(pc int) loaded {
	u, known := x.byPC[pc]
	if !known {
		if x.byPC == nil {
			x.byPC, x.bare = map[int]loaded{}, map[string]bool{}
		}
		u = x.load(pc)
		x.byPC[pc] = u
	}
	return u
}

func (x *Index) load(pc int) loaded {
	for _, u := range x.units {
		if Within(u.Code, pc-u.bias) {
			return u
		}
	}
	site := x.code.OwnSite(uint64(pc))
	if site.Path == "" || x.bare[site.Path] {
		return loaded{}
	}
	u := decode(symbol.Run("symbolize", "--variables", site.String()))
	if u == nil {
		x.bare[site.Path] = true
		return loaded{}
	}
	x.units = append(x.units, loaded{u, pc - u.Asked})
	return x.units[len(x.units)-1]
}

// An Object is memory whose type is known.
type Object struct {
	Name    string
	Address int
	Type    *Type
	unit    *Unit
}

// Visible yields the variables of a frame that exist now, and the static ones of its source file.
func (x *Index) Visible(f Frame) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		u := x.unitAt(f.PC)
		if u.Unit == nil {
			return
		}
		bases := [...]int{Static: u.bias, CallFrame: f.CallFrame, FramePointer: f.FramePointer, StackPointer: f.StackPointer}
		for _, v := range u.Variables {
			o := Object{v.Name, bases[v.Base] + v.Offset, &u.Types[v.Type], u.Unit}
			if (v.Base == Static || Within(v.Scope, f.PC-u.bias)) && !yield(o) {
				return
			}
		}
	}
}

// Target returns what a pointer with this value points to.
func (o Object) Target(address int) Object {
	return Object{o.Name, address, &o.unit.Types[o.Type.Element], o.unit}
}
