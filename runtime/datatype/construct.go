package datatype

import (
	"slices"

	"mpigo/runtime/mpierr"
)

func derive(combiner Combiner, old *Type, numbers ...int) (*Type, error) {
	return recipe{combiner: combiner, numbers: numbers, types: []*Type{old}}.build()
}

// Dup returns a derived type equal to old, and committed if old is.
func Dup(old *Type) (*Type, error) {
	t, err := derive(CombinerDup, old)
	if err == nil {
		t.usable = old.usable
	}
	return t, err
}

// Contiguous returns the type of count items of old.
func Contiguous(count int, old *Type) (*Type, error) { return derive(CombinerContiguous, old, count) }

// Vector returns the type of count blocks of length items, which start stride items apart.
func Vector(count, length, stride int, old *Type) (*Type, error) {
	return derive(CombinerVector, old, count, length, stride)
}

// Hvector is Vector with a stride in bytes.
func Hvector(count, length, stride int, old *Type) (*Type, error) {
	return derive(CombinerHvector, old, count, length, stride)
}

// Indexed returns the type of blocks of lengths[i] items, each displaced by disps[i] items.
func Indexed(lengths, disps []int, old *Type) (*Type, error) {
	return blocks(CombinerIndexed, lengths, disps, []*Type{old})
}

// Hindexed is Indexed with displacements in bytes.
func Hindexed(lengths, disps []int, old *Type) (*Type, error) {
	return blocks(CombinerHindexed, lengths, disps, []*Type{old})
}

// IndexedBlock is Indexed with one length for all blocks.
func IndexedBlock(length int, disps []int, old *Type) (*Type, error) {
	return derive(CombinerIndexedBlock, old, slices.Concat([]int{len(disps), length}, disps)...)
}

// HindexedBlock is IndexedBlock with displacements in bytes.
func HindexedBlock(length int, disps []int, old *Type) (*Type, error) {
	return derive(CombinerHindexedBlock, old, slices.Concat([]int{len(disps), length}, disps)...)
}

// Struct is Hindexed with a type for each block.
func Struct(lengths, disps []int, types []*Type) (*Type, error) {
	if len(types) != len(disps) {
		return nil, mpierr.Arg.New("there are %d datatypes for %d displacements", len(types), len(disps))
	}
	return blocks(CombinerStruct, lengths, disps, slices.Clone(types))
}

// Resized returns old with a new lower bound and extent.
func Resized(old *Type, lb, extent int) (*Type, error) {
	return derive(CombinerResized, old, lb, extent)
}

func blocks(combiner Combiner, lengths, disps []int, types []*Type) (*Type, error) {
	if len(lengths) != len(disps) {
		return nil, mpierr.Arg.New("there are %d block lengths for %d displacements", len(lengths), len(disps))
	}
	return recipe{combiner: combiner, numbers: slices.Concat([]int{len(disps)}, lengths, disps), types: types}.build()
}

// assemble places the recipe's type map.
func (r *recipe) assemble(a *assembly) error {
	switch n := r.numbers; r.combiner {
	case CombinerDup:
		a.place(r.types[0], 0, 1)
	case CombinerResized:
		a.place(r.types[0], 0, 1)
		a.resize(n[0], n[1])
	case CombinerContiguous:
		return a.vector(n[0], 1, r.types[0].extent, r.types[0])
	case CombinerVector:
		return a.vector(n[0], n[1], a.mul(n[2], r.types[0].extent), r.types[0])
	case CombinerHvector:
		return a.vector(n[0], n[1], n[2], r.types[0])
	case CombinerIndexedBlock, CombinerHindexedBlock:
		return r.assembleBlocks(a, n[1:2], n[2:])
	case CombinerSubarray:
		return a.subarray(n, r.types[0])
	case CombinerDarray:
		return a.darray(n, r.types[0])
	default:
		return r.assembleBlocks(a, n[1:1+n[0]], n[1+n[0]:])
	}
	return nil
}

func (a *assembly) vector(count, length, stride int, old *Type) error {
	switch {
	case count < 0:
		return mpierr.Count.New("count %d is negative", count)
	case length < 0:
		return mpierr.Arg.New("block length %d is negative", length)
	}
	a.placeApart(a.block(old, length), 0, count, stride)
	return nil
}

// block returns count items of t as one, leaving the assembly as it is.
func (a *assembly) block(t *Type, count int) *Type {
	if count == 1 {
		return t
	}
	inner := assembly{checked: a.checked}
	inner.place(t, 0, count)
	t = inner.finish()
	a.checked = inner.checked
	return t
}

// assembleBlocks takes one length or type to stand for all.
func (r *recipe) assembleBlocks(a *assembly, lengths, disps []int) error {
	if i := slices.IndexFunc(lengths, func(length int) bool { return length < 0 }); i >= 0 {
		return mpierr.Arg.New("the length of block %d is negative (%d)", i, lengths[i])
	}
	a.loops = make([]loop, 0, len(disps))
	for i, disp := range disps {
		old := r.types[min(i, len(r.types)-1)]
		if r.combiner == CombinerIndexed || r.combiner == CombinerIndexedBlock {
			disp = a.mul(disp, old.extent)
		}
		a.place(old, disp, lengths[min(i, len(lengths)-1)])
	}
	return nil
}
