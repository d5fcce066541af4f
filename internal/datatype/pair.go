package datatype

import (
	"slices"
	"sync"
)

// unnamed interns the predefined types that are made on demand. They are constants, like the named ones.
var unnamed sync.Map

func intern(key any, create func() *Type) *Type {
	t, ok := unnamed.Load(key)
	if !ok {
		t, _ = unnamed.LoadOrStore(key, create())
	}
	return t.(*Type)
}

func namedPair(name string, value, index *Type) *Type {
	t := named(name, newPair(value, index))
	t.types = nil
	return t
}

func indexOffset(value, index *Type) int { return (value.size + index.align - 1) &^ (index.align - 1) }

func newPair(value, index *Type) *Type {
	var a assembly
	a.place(&value.shape, 0, 1)
	a.place(&index.shape, indexOffset(value, index), 1)
	t := new(Type)
	a.finish(t)
	t.recipe = recipe{combiner: CombinerValueIndex, types: []*Type{value, index}}
	t.sign([]int{1, 1}, t.types)
	t.kind, t.usable, t.element = Pair, true, t
	return t
}

// Pair returns the parts of a type of kind Pair, and the displacement of the index.
// For any other type they are nil.
func (t *Type) Pair() (value, index *Type, indexDisp int) {
	switch {
	case t.kind != Pair:
		return nil, nil, 0
	case t.basic != nil:
		return t.basic, t.basic, t.last
	}
	return t.terms[0].of, t.terms[1].of, t.last
}

// ValueIndex returns the predefined pair of an ordered value and an integer index, or nil if there is none.
func ValueIndex(value, index *Type) *Type {
	if value == nil || index == nil {
		return nil
	}
	for _, t := range predefined {
		if v, i, _ := t.Pair(); v == value && i == index {
			return t
		}
	}
	if !slices.Contains([]Kind{Signed, Unsigned, Real, LongReal, BrainReal}, value.kind) || index.kind != Signed && index.kind != Unsigned {
		return nil
	}
	return intern([2]*Type{value, index}, func() *Type {
		t := newPair(value, index)
		t.name, t.number = "the pair of "+value.name+" and "+index.name, value.number*namedLimit+index.number
		return t
	})
}
