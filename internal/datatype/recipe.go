package datatype

import (
	"slices"

	"mpigo/internal/mpierr"
)

// A Combiner names the constructor of a type.
type Combiner int

// The combiners.
const (
	CombinerNamed Combiner = 101 + iota
	CombinerDup
	CombinerContiguous
	CombinerVector
	CombinerHvector
	CombinerIndexed
	CombinerHindexed
	CombinerIndexedBlock
	CombinerHindexedBlock
	CombinerStruct
	CombinerSubarray
	CombinerDarray
	CombinerF90Real
	CombinerF90Complex
	CombinerF90Integer
	CombinerResized
	CombinerValueIndex
)

// MaxDepth is how deeply constructors may nest. Each dimension of an array type counts as a level.
const MaxDepth = 10000

// A recipe is a constructor's call. Following it again under other sizes gives a type's twin,
// and in another process its copy.
type recipe struct {
	combiner Combiner
	numbers  []int // in the order of the C call
	types    []*Type
	depth    int
	large    bool
}

// build checks a recipe whose lists have the right lengths, and follows it.
func (r recipe) build() (*Type, error) { return (&Type{recipe: r}).buildFromRecipe() }

// buildFromRecipe completes a type that has only its recipe.
func (t *Type) buildFromRecipe() (*Type, error) {
	r := &t.recipe
	for _, old := range r.types {
		if old == nil {
			return nil, mpierr.Type.New("the old datatype is null, freed or not a datatype")
		}
		r.depth = max(r.depth, old.depth)
		if isDerived(old) {
			old.isPart.Store(true)
		}
	}
	r.depth += r.levels()
	if r.depth > MaxDepth {
		return nil, mpierr.Type.New("the datatype nests %d levels deep, and the limit is %d; list its parts in one struct or indexed type", r.depth, MaxDepth)
	}
	var a assembly
	if err := r.assemble(&a); err != nil {
		return nil, err
	}
	a.finish(t)
	if err := a.err(); err != nil {
		return nil, err
	}
	if r.combiner == CombinerStruct {
		t.sign(r.numbers[1:], r.types)
	} else {
		t.signRepeated(r.types[0])
	}
	return t, nil
}

func (r *recipe) levels() int {
	switch r.combiner {
	case CombinerSubarray:
		return r.numbers[0]
	case CombinerDarray:
		return r.numbers[2]
	}
	return 1
}

// Contents are the arguments of the call that made a type, sorted as MPI_Type_get_contents returns them.
type Contents struct {
	Combiner                    Combiner
	Integers, Addresses, Counts []int
	Types                       []*Type
}

// MarkLarge records that a new type came from a large-count constructor, whose Contents differ.
func (t *Type) MarkLarge() { t.large = true }

// Contents returns how the type was made. The caller must not change the slices.
func (t *Type) Contents() Contents {
	c, n := Contents{Combiner: t.combiner, Types: t.types}, t.numbers
	switch {
	case !t.large:
		integers := len(n) - t.addresses()
		c.Integers, c.Addresses = n[:integers], n[integers:]
	case t.combiner == CombinerSubarray:
		c.Integers, c.Counts = []int{n[0], n[len(n)-1]}, n[1:len(n)-1]
	case t.combiner == CombinerDarray:
		c.Integers, c.Counts = slices.Concat(n[:3], n[3+n[2]:]), n[3:3+n[2]]
	default:
		c.Counts = n
	}
	return c
}

// addresses returns how many of the numbers, which are the last ones, count in bytes.
func (r *recipe) addresses() int {
	switch r.combiner {
	case CombinerHvector:
		return 1
	case CombinerResized:
		return 2
	case CombinerHindexed, CombinerHindexedBlock, CombinerStruct:
		return r.numbers[0]
	}
	return 0
}
